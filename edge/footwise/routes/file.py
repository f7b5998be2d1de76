"""The route file, format 1: a signature, a header, then views and notes in the order that they were made.

Each record is MessagePack behind its length and CRC-32, so a recording can be cut anywhere and still be read.
It holds pictures and no features, so it outlives a model. A later version may add fields that have defaults.
"""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from footwise.errors import RouteError
from footwise.ownership import ROUTE, writing

FORMAT = 1
SUFFIX = ".route"
SIGNATURE = b"Footwise route "
MAX_BYTES = 150 * 10**6
MAX_VIEWS = 8000  # about 6 km
MAX_LENGTH_M = 10_000.0
MAX_NOTES = 1000
MAX_NOTE_CHARACTERS = 200
LEAST_VIEWS = 4
_FIRST_LINE = SIGNATURE + b"%d\n" % FORMAT
_FRAMING = struct.Struct("<II")  # the record's length and its CRC-32

_Seconds = Annotated[float, Meta(ge=0, le=1e6)]
_Degrees = Annotated[float, Meta(ge=-1e6, le=1e6)]
_FieldOfView = Annotated[float, Meta(ge=5, le=175)]


class RouteHeader(Struct, frozen=True, tag=True):
    is_recording: bool = False  # written as it was walked, so a power cut may have ended it


class RouteView(Struct, frozen=True, kw_only=True, tag=True):
    """A picture, and how the camera stood. Bearings are from wherever the walk began, and drift slowly."""

    t_s: _Seconds  # in the taught film
    walked_m: Annotated[float, Meta(ge=0, le=MAX_LENGTH_M)]
    yaw_deg: _Degrees
    pitch_deg: _Degrees
    roll_deg: _Degrees
    heading_deg: _Degrees | None  # the way walked since the last view, from this one's axis, if measured
    hfov_deg: _FieldOfView  # as believed by then, so the last view's is the best
    vfov_deg: _FieldOfView
    jpeg: bytes  # a pinhole's picture, stretched to any size, with people blurred


class RouteNote(Struct, frozen=True, tag=True):
    t_s: _Seconds
    words: Annotated[str, Meta(min_length=1, max_length=MAX_NOTE_CHARACTERS)]


class RouteEnd(Struct, frozen=True, tag=True):
    """The route was taught to its end."""


RouteRecord = RouteHeader | RouteView | RouteNote | RouteEnd
_DECODER: msgspec.msgpack.Decoder[RouteRecord] = msgspec.msgpack.Decoder(RouteRecord)


@dataclass(frozen=True, slots=True, eq=False)
class TaughtRoute:
    name: str
    views: tuple[RouteView, ...]
    notes: tuple[RouteNote, ...] = ()
    is_whole: bool = True  # False for a recording that was cut off

    def content(self) -> bytes:
        records: list[RouteRecord] = [RouteHeader(not self.is_whole), *self.views, *self.notes]
        records += [RouteEnd()] * self.is_whole
        return b"".join(map(encode_record, records))

    def digest(self) -> str:
        """Names the route in a log, whatever its file is called."""
        return hashlib.sha256(self.content()).hexdigest()[:16]


def waypoint(t_s: float, number: int) -> RouteNote:
    """What the mark button leaves."""
    return RouteNote(t_s, f"Waypoint {number}.")


def encode_record(record: RouteRecord) -> bytes:
    """A header begins a file, and so brings the signature with it."""
    packed = msgspec.msgpack.encode(record, enc_hook=float)
    framed = _FRAMING.pack(len(packed), zlib.crc32(packed)) + packed
    return _FIRST_LINE + framed if isinstance(record, RouteHeader) else framed


def private(path: str, flags: int) -> int:
    """An opener for files that only their owner may read."""
    return os.open(path, flags, 0o600)


def save_route(route: TaughtRoute, path: Path) -> None:
    with writing(path, ROUTE) as scratch, open(scratch, "wb", opener=private) as file:
        file.write(route.content())


def read_route(path: Path) -> TaughtRoute:
    try:
        with path.open("rb") as file:
            _check_first_line(file.readline(len(_FIRST_LINE) + 8), path)
            if path.stat().st_size > MAX_BYTES:
                raise RouteError(f"{path} is over {MAX_BYTES // 10**6} MB, which is too large for a route.")
            records = list(_records(file.read(MAX_BYTES), path))
    except OSError as error:
        raise RouteError(f"Cannot read the route {path} ({error.strerror}); check its name.") from error
    is_whole = bool(records) and isinstance(records[-1], RouteEnd)
    if not (records and isinstance(records[0], RouteHeader) and (is_whole or records[0].is_recording)):
        raise _damaged(path, "it is cut short")
    views = tuple(record for record in records if isinstance(record, RouteView))
    notes = tuple(record for record in records if isinstance(record, RouteNote))
    _check_limits(views, notes, path)
    return TaughtRoute(path.stem, views, notes, is_whole)


def _check_first_line(line: bytes, path: Path) -> None:
    if not (found := re.fullmatch(SIGNATURE + rb"([1-9]\d*)\n", line)):
        raise RouteError(f"{path} is not a route; give a file written by 'footwise route teach'.")
    if (version := int(found[1])) > FORMAT:
        raise RouteError(f"{path} is in route format {version}, newer than {FORMAT}; update Footwise.")


def _records(content: bytes, path: Path) -> Iterator[RouteRecord]:
    """Up to the first that is not whole. If the route's end comes after that, no power cut is to blame."""
    at = 0
    while at + _FRAMING.size < len(content):
        length, crc = _FRAMING.unpack_from(content, at)
        packed = content[at + _FRAMING.size : at + _FRAMING.size + length]
        if not 0 < length == len(packed) or zlib.crc32(packed) != crc:
            if content.endswith(encode_record(RouteEnd())):
                raise _damaged(path, "a part of it fails its checksum")
            return
        try:
            yield _DECODER.decode(packed)
        except msgspec.DecodeError as error:
            raise _damaged(path, str(error)) from error
        at += _FRAMING.size + length


def _check_limits(views: Sequence[RouteView], notes: Sequence[RouteNote], path: Path) -> None:
    if len(views) < LEAST_VIEWS:
        raise RouteError(f"{path} holds less than a few steps of walking; teach or record it again.")
    if len(views) > MAX_VIEWS or len(notes) > MAX_NOTES:
        raise RouteError(f"{path} has over {MAX_VIEWS} views or {MAX_NOTES} notes; teach it in parts.")
    if any(after.t_s <= view.t_s or after.walked_m < view.walked_m for view, after in pairwise(views)):
        raise _damaged(path, "its views are out of order")


def _damaged(path: Path, cause: str) -> RouteError:
    return RouteError(f"{path} is damaged ({cause}); copy it again, or teach the route again.")


def begin_recording(path: Path) -> None:
    with open(path, "xb", opener=private) as file:
        file.write(encode_record(RouteHeader(is_recording=True)))


def append_record(path: Path, record: RouteRecord) -> None:
    """Synced at once, so that a pulled battery loses only the last step."""
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(encode_record(record))
        file.flush()
        os.fsync(file.fileno())
