"""Renders a page that needs no other file. Every value is escaped."""

import base64
from collections.abc import Iterator
from typing import Any

import jinja2


def render(template: str, **context: Any) -> str:
    """`template` is a path inside footwise_tools, such as "logs/report/templates/walks.html"."""
    return b"".join(stream(template, **context)).decode()


def stream(template: str, **context: Any) -> Iterator[bytes]:
    """The page piece by piece, in UTF-8."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("footwise_tools", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pieces = environment.get_template(template).generate(context)
    return (piece.encode(errors="replace") for piece in pieces)  # a file's name need not be valid UTF-8


def jpeg_uri(data: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(data).decode()}"
