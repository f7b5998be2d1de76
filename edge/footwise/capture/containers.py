"""Whether a file is a video, and as long as its container says.

A decoder ends a cut file just as it ends a whole one. The frame count is no guide either: edit lists,
variable rates and a longer sound track all make a whole file yield fewer frames than it declares.
"""

import struct
from pathlib import Path
from typing import BinaryIO

_MP4_FIRST_BOXES = {b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"styp"}
_MP4_MEDIA_BOXES = {b"mdat", b"moov", b"moof"}
_MATROSKA_MAGIC = b"\x1a\x45\xdf\xa3"
_OTHER_MAGIC = (
    b"\0\0\1",  # MPEG program streams, and raw MPEG-4, H.264 and HEVC
    b"\0\0\0\1",
    b"\xff\xd8\xff",  # raw Motion JPEG
    b"\x30\x26\xb2\x75",  # WMV
    b"\x06\x0e\x2b\x34",  # MXF
    b"FLV",
    b"GIF8",
    b"OggS",
    b"YUV4MPEG2",
)
_TS_SYNC, _TS_PACKETS_SEEN = b"G", 5
_TS_LAYOUTS = ((0, 188), (4, 192))  # where the sync byte is, and a packet's bytes: plain, and a camcorder's
_HEAD_BYTES = 1024
_BLANK_TAIL_BYTES = 4096


def starts_as_video(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    return (
        head[4:8] in _MP4_FIRST_BOXES
        or _is_avi(head)
        or head.startswith((_MATROSKA_MAGIC, *_OTHER_MAGIC))
        or _ts_packet_bytes(head) is not None
    )


def is_cut_short(path: Path) -> bool:
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        if head[4:8] in _MP4_FIRST_BOXES:
            return _mp4_is_cut(file, size)
        if _is_avi(head):
            return _avi_is_cut(file, size)
        if head.startswith(_MATROSKA_MAGIC):
            return _matroska_is_cut(file, size)
    packet_bytes = _ts_packet_bytes(head)
    return packet_bytes is not None and size % packet_bytes != 0


def has_blank_tail(path: Path) -> bool:
    """An interrupted download or a power cut can leave a file of the right length that ends in zeros."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _BLANK_TAIL_BYTES, 0))
        return not any(file.read())


def _is_avi(head: bytes) -> bool:
    return head.startswith(b"RIFF") and head[8:12] == b"AVI "


def _ts_packet_bytes(head: bytes) -> int | None:
    synced = (
        step for start, step in _TS_LAYOUTS if head[start::step].startswith(_TS_SYNC * _TS_PACKETS_SEEN)
    )
    return next(synced, None)


def _mp4_is_cut(file: BinaryIO, size: int) -> bool:
    offset, kind = 0, b""
    while offset + 8 <= size:
        file.seek(offset)
        length, kind, long_length = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\xff"))
        length = long_length if length == 1 else length
        if length < 8:
            return False  # the box runs to the end of the file
        offset += length
    # Some phones append data of their own, which reads as a box of any length.
    return offset > size and kind in _MP4_MEDIA_BOXES


def _avi_is_cut(file: BinaryIO, size: int) -> bool:
    offset = 0
    while offset + 8 <= size:
        file.seek(offset)
        kind, length = struct.unpack("<4sI", file.read(8))
        if kind != b"RIFF" or length == 0xFFFFFFFF:  # a writer that cannot seek leaves the length unknown
            return False
        offset += 8 + length + length % 2
    return offset > size + 1


def _matroska_is_cut(file: BinaryIO, size: int) -> bool:
    offset = 0
    while offset < size:
        file.seek(offset)
        element, length = _ebml_number(file), _ebml_number(file)
        if element is None or length is None:
            return file.tell() >= size
        # A live recorder leaves lengths unknown; the element's children then follow at once.
        offset = file.tell() + max(length, 0)
    return offset > size


def _ebml_number(file: BinaryIO) -> int | None:
    """A variable-length integer: -1 if it is marked unknown, None if there is none here."""
    first = file.read(1)
    if not any(first):
        return None
    count = 9 - first[0].bit_length()
    rest = file.read(count - 1)
    if len(rest) < count - 1:
        return None
    unknown = (1 << 7 * count) - 1
    value = int.from_bytes(first + rest, "big") & unknown
    return -1 if value == unknown else value
