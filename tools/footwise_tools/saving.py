"""Saving a result, whole or not at all."""

from pathlib import Path

import cv2
import msgspec

from footwise.files import replacing
from footwise.records import Picture


def save_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def save_json(record: object, path: Path) -> None:
    save_bytes(msgspec.json.format(msgspec.json.encode(record)) + b"\n", path)


def save_picture(picture: Picture, path: Path) -> None:
    """In the format that the suffix names."""
    save_bytes(cv2.imencode(path.suffix, picture)[1].tobytes(), path)
