"""Reading still pictures as people save them."""

import math
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

import cv2
import numpy as np
from natsort import natsort_keygen, ns
from PIL import Image, ImageOps, UnidentifiedImageError

from footwise.capture.limits import MAX_IMAGE_AREA_PX, check_size
from footwise.errors import SourceError
from footwise.records import Picture

_HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
IMAGE_SUFFIXES = _HEIF_SUFFIXES | frozenset(
    {".avif", ".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
)
_MAX_HELD_AREA_PX = 50_000_000  # each copy of a larger picture would take hundreds of MB
_ORIENTATION_TAG, _SIDEWAYS = 0x0112, (5, 6, 7, 8)
_natural_key = natsort_keygen(alg=ns.IGNORECASE)
_decimal_key = natsort_keygen(alg=ns.IGNORECASE | ns.FLOAT | ns.NOEXP)

# Pillow's own limit is lower than ours, and its message names no remedy.
Image.MAX_IMAGE_PIXELS = None


def is_image_name(path: Path) -> bool:
    return path.suffix.lower() in IMAGE_SUFFIXES


def _is_heif(path: Path) -> bool:
    return path.suffix.lower() in _HEIF_SUFFIXES


def list_images(folder: Path) -> list[Path]:
    """The folder's images, with 2 before 10. Hidden files and subfolders are left out; none is an error."""
    try:
        paths = [path for path in folder.iterdir() if is_image_name(path) and not path.name.startswith(".")]
    except OSError as error:
        raise SourceError(f"Cannot read the folder {folder}: {error.strerror}. Check the name.") from error
    # A HEIC photo beside its own export is the same picture again.
    exported = {path.stem for path in paths if not _is_heif(path)}
    paths = [path for path in paths if not (path.is_dir() or (_is_heif(path) and path.stem in exported))]
    if not paths:
        raise SourceError(f"{folder} holds no images; name the folder that has the JPEG or PNG files in it.")
    # Frames named by their time: 1.25 comes before 1.5.
    timed = all(path.stem.replace(".", "", 1).isdecimal() for path in paths)
    key = _decimal_key if timed else _natural_key
    return sorted(paths, key=lambda path: (key(path.stem), path.name))


def read_image(path: Path, at_least_px: int | None = None) -> Picture:
    """The upright picture as 8-bit BGR.

    With `at_least_px`, a large JPEG is decoded at a half, a quarter or an eighth of its size, which is much
    faster, so long as its short side keeps that many pixels. Any picture over 50 megapixels is scaled down.
    """
    with open_image(path) as whole:
        if at_least_px is not None:
            whole.draft(None, (at_least_px, at_least_px))
        image = upright(whole, _MAX_HELD_AREA_PX)
        if image.mode == "F":
            raise SourceError(f"{path} holds floating-point values; save it as an 8-bit or 16-bit picture.")
        if image.mode.startswith("I"):  # 16-bit grey, which convert() would clip
            grey = (np.asarray(image) >> 8).clip(0, 255).astype(np.uint8)
            return cast(Picture, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
        rgb = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        return cast(Picture, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))


def image_size_px(path: Path) -> tuple[int, int]:
    """The upright width and height as saved, whatever `read_image` scales them to."""
    with open_image(path) as image:
        # Pillow gives a TIFF's size upright already.
        sideways = image.format != "TIFF" and image.getexif().get(_ORIENTATION_TAG) in _SIDEWAYS
        return (image.height, image.width) if sideways else image.size


def upright(image: Image.Image, max_area_px: int) -> Image.Image:
    """With every pixel's value as saved. A larger picture is thinned first, and its memory is freed."""
    step = math.ceil(math.sqrt(image.width * image.height / max_area_px))
    if step > 1:
        image.load()  # only now does a TIFF take its upright size
        with closing(image) as whole:
            image = whole.resize((whole.width // step, whole.height // step), Image.Resampling.NEAREST)
    ImageOps.exif_transpose(image, in_place=True)
    return image


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """A failure to decode it inside the block becomes a SourceError too."""
    if _is_heif(path):
        from pillow_heif import register_heif_opener  # from the workstation extra

        register_heif_opener()
    try:
        # Pillow warns of flaws in metadata that leave the pixels whole.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(path) as image:
                check_size(path, *image.size, MAX_IMAGE_AREA_PX)
                yield image
    except UnidentifiedImageError as error:
        raise SourceError(f"{path} is not an image that can be read; save it as JPEG or PNG.") from error
    except (EOFError, OSError, SyntaxError, ValueError) as error:  # Pillow's decoders raise all four
        if isinstance(error, OSError) and error.strerror:
            raise SourceError(f"Cannot read {path}: {error.strerror}. Check the name.") from error
        raise SourceError(f"{path} is damaged or cut short; copy it again, or remove it.") from error
