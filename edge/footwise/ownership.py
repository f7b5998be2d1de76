"""A command replaces only its own earlier output, which it knows by a signature in the file's content.

A signature is a pattern that is found near either end of the file. Formats with room for a comment carry
MARK. The others are known by how they begin.
"""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from footwise.errors import FootwiseError
from footwise.files import replacing

if TYPE_CHECKING:
    from footwise.records import Picture

MARK = "Written by Footwise"
_MARK = MARK.encode()
_SEARCHED_BYTES = 4096

CUE_LINES = rb'\A\{"t":[^,]+,"state":'
SOUND = rb"\ARIFF.*" + _MARK
VIDEO = rb"\A(....ftyp|\x1a\x45\xdf\xa3).*" + _MARK
PICTURE = rb"\A(\x89PNG|\xff\xd8).*" + _MARK
MAPS = rb"\APK.{28}priority\.npy"
PAGE = rb'\A<!DOCTYPE html>.*<link rel="icon" href="data:,">\s+<style>\s+body \{ font: 1\.0625rem'
FIGURES = rb'\A\{\s+"(format": 1,\s+"(tested|model)|clip_count|conditions)":'
MODEL = rb"\A\x08.\x12\x08footwise"
TEACHER = rb'\A.{8}\{"classes\.1\.bias":'
CARD = rb"\A# Model card"


def beginning(text: str) -> bytes:
    """The signature of a text file, such as a table, that always starts the same way."""
    return rb"\A(\xef\xbb\xbf)?" + re.escape(text.encode())


def has_signature(path: Path, signature: bytes) -> bool:
    with path.open("rb") as file:
        head = file.read(_SEARCHED_BYTES)
        file.seek(max(path.stat().st_size - _SEARCHED_BYTES, len(head)))
        return re.search(signature, head + file.read(), re.DOTALL) is not None


def refuse_foreign(path: Path, signature: bytes) -> None:
    """An empty file holds nothing to lose, and scripts make those to reserve a name."""
    if path.is_file() and path.stat().st_size and not has_signature(path, signature):
        raise not_ours(path)


def not_ours(path: Path) -> FootwiseError:
    return FootwiseError(
        f"This would replace {path}, which is not marked as this command's own output; "
        "choose another name, or move that file away."
    )


@contextmanager
def writing(path: Path, signature: bytes) -> Iterator[Path]:
    """`replacing`, for a name that a user chose."""
    refuse_foreign(path, signature)
    with replacing(path) as scratch:
        yield scratch


def marked_picture(picture: "Picture", suffix: str) -> bytes:
    """A PNG or JPEG file that has the signature PICTURE."""
    from PIL import Image, PngImagePlugin

    image, file = Image.fromarray(picture[..., ::-1]), io.BytesIO()
    if suffix.lower() == ".png":
        text = PngImagePlugin.PngInfo()
        text.add_text("Software", MARK)
        image.save(file, "PNG", pnginfo=text, compress_level=1)
    else:
        image.save(file, "JPEG", comment=MARK, quality=95)
    return file.getvalue()
