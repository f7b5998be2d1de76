"""Writes docs/settings.md from the settings' own definitions: python tools/settings_page.py."""

import ast
import inspect
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from textwrap import dedent

import msgspec
from msgspec import inspect as schema

from footwise.settings import Settings
from footwise.settings.allowed import allowed, literal, table_in

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
_OPENING = """\
# Settings

One TOML file holds them all. Give it with `--config FILE`; the installed aid reads
`/etc/footwise/settings.toml`. Every table is optional. An unknown key or a value out of range is an error
that names it. The manual writes `sound.mono` for the key `mono` under `[sound]`. A table may appear only
once, so add a key to the table that is there.

```toml
[wearer]
camera_height_m = 1.52

[sound]
mono = true
```

This page is written by `python tools/settings_page.py`, from the definitions in `edge/footwise/settings/`.
"""


def page() -> str:
    return "\n".join([_OPENING, *_tables(schema.type_info(Settings), "")]).rstrip() + "\n"


def _tables(section: schema.Type, name: str, meaning: str = "") -> Iterator[str]:
    assert isinstance(section, schema.StructType)
    meanings = _field_docstrings(section.cls)
    inner = {field.name: table for field in section.fields if (table := table_in(field.type))}
    if name:
        yield f"## [{name}]\n"
        if about := meaning or inspect.cleandoc(section.cls.__doc__ or ""):
            yield about + "\n"
        yield "| Key | Default | Allowed | Meaning |\n|---|---|---|---|"
        for field in section.fields:
            if field.name not in inner:
                cells = (f"`{field.name}`", _default(field), allowed(field.type), meanings[field.name])
                yield f"| {' | '.join(cells)} |"
        yield ""
    for key, table in inner.items():
        about = meanings.get(key, "")
        yield from _tables(table, f"{name}.{key}".lstrip("."), "" if about.startswith("The [") else about)


def _field_docstrings(section: type) -> dict[str, str]:
    definition = ast.parse(dedent(inspect.getsource(section))).body[0]
    assert isinstance(definition, ast.ClassDef)
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(after.value).split())
        for field, after in pairwise(definition.body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }


def _default(field: schema.Field) -> str:
    if field.required:
        return "required"
    value = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
    return "unset" if value is None else literal(value)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
