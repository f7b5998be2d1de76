"""One MCAP file: writing it, and reading whatever is left of it."""

import contextlib
import io
import re
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any

import msgspec
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Chunk, Message
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC, Writer
from zstandard import FRAME_HEADER

from footwise.errors import LogError
from footwise.fieldlog.copies import DAMAGE, chunks_of_copy, is_laid_out_as_ours
from footwise.fieldlog.schema import CHANNEL_IDS, FORMAT_VERSION, SCHEMA_NAMES, TOPICS, Photo

LARGEST_SEGMENT_BYTES = 256_000_000
_WRITER_NAME = re.compile(rb"footwise log format (\d+)")
_LIBRARY_AT = 25  # the magic, the header's opcode and length, an empty profile, and the name's length
_CHUNK_SIGNATURE = b"\x04\x00\x00\x00zstd"
_SIGNATURE_OFFSET_BYTES = 28  # after a chunk's two times, size and checksum
_DATA_OFFSET_BYTES = 16  # after the signature and a length
_INDEX_START = struct.Struct("<BQH")  # opcode, length and channel of the index that follows a chunk
_FOOTER = struct.Struct("<BQQQI8s")
_DATA_END_BYTES = 13
_VIEWERS_KEYS = ["title", "description", "type", "contentEncoding"]


@cache
def _schemas() -> list[tuple[str, str, bytes]]:
    schemas = []
    for kind, topic in TOPICS.items():
        name = SCHEMA_NAMES.get(kind, f"footwise.v{FORMAT_VERSION}.{kind.__name__}")
        schema = msgspec.json.schema(kind)
        schemas.append((topic, name, msgspec.json.encode(_for_viewers(schema, schema["$defs"]))))
    return schemas


def _for_viewers(shape: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """The part of JSON Schema that Foxglove and Lichtblick parse. They drop a topic that uses any more.

    So a field that may be null is declared with its other type, and a tuple as a list.
    """
    if "$ref" in shape:
        return _for_viewers(definitions[shape["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in shape:
        (other,) = (option for option in shape["anyOf"] if option.get("type") != "null")
        return _for_viewers(other, definitions) | {"description": "May be null."}
    plain = {key: shape[key] for key in _VIEWERS_KEYS if key in shape}
    if shape["type"] == "object":
        fields = shape.get("properties", {})
        plain["properties"] = {name: _for_viewers(field, definitions) for name, field in fields.items()}
    elif shape["type"] == "array":
        plain["items"] = _for_viewers(shape.get("items") or shape["prefixItems"][0], definitions)
    return plain


def start_segment(file: IO[bytes]) -> Writer:
    writer = Writer(file, enable_data_crcs=True)
    writer.start(library=f"footwise log format {FORMAT_VERSION}")
    for topic, name, schema in _schemas():
        writer.register_channel(topic, "json", writer.register_schema(name, "jsonschema", schema))
    return writer


def write_chunk(writer: Writer, messages: Iterable[Message]) -> None:
    for message in messages:
        writer.add_message(
            message.channel_id, message.log_time, message.data, message.publish_time, message.sequence
        )
    writer.flush()  # type: ignore[no-untyped-call]


def load_segment(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_SEGMENT_BYTES:
        raise LogError(f"{path} is larger than any segment that Footwise writes; move it out of the log.")
    data = path.read_bytes()
    writer = _WRITER_NAME.search(data, 0, 64)
    if writer and int(writer[1]) > FORMAT_VERSION:
        raise LogError(f"{path} is in log format {int(writer[1])}; install a newer Footwise to read it.")
    if not writer and data.startswith(MCAP0_MAGIC) and data.endswith(MCAP0_MAGIC) and b"footwise" not in data:
        raise LogError(f"{path} was written by another program; name a Footwise log.")
    has_our_name = writer is not None and writer.start() == _LIBRARY_AT
    is_ours = has_our_name and (_has_damaged_summary(data) or is_laid_out_as_ours(data))
    if is_ours or (copy := chunks_of_copy(data)) is None:
        return data
    return _laid_out(*copy)


def _has_damaged_summary(data: bytes) -> bool:
    """It can then seem to number the channels as another tool would. A checksum of 0 means none."""
    if len(data) < _FOOTER.size or not data.endswith(MCAP0_MAGIC):
        return False
    _, _, summary_at, _, summary_crc, _ = _FOOTER.unpack_from(data, len(data) - _FOOTER.size)
    return summary_crc not in (0, zlib.crc32(memoryview(data)[summary_at:-12]))


def _laid_out(chunks: list[list[Message]], is_whole: bool) -> bytes:
    writer = start_segment(file := io.BytesIO())
    for messages in chunks:
        write_chunk(writer, messages)
    if is_whole:
        writer.finish()  # type: ignore[no-untyped-call]
    return file.getvalue()


def is_whole(data: bytes) -> bool:
    """Whether the file was closed, and both of its checksums hold."""
    if len(data) < _FOOTER.size + _DATA_END_BYTES or not data.endswith(MCAP0_MAGIC):
        return False
    _, _, summary_at, _, summary_crc, _ = _FOOTER.unpack_from(data, len(data) - _FOOTER.size)
    if not _DATA_END_BYTES < summary_at < len(data):
        return False
    view, data_end_at = memoryview(data), summary_at - _DATA_END_BYTES
    data_end = struct.pack("<BQI", Opcode.DATA_END, 4, zlib.crc32(view[:data_end_at]))
    return view[data_end_at:summary_at] == data_end and zlib.crc32(view[summary_at:-12]) == summary_crc


def find_chunks(data: bytes) -> Iterator[tuple[Chunk, bool]]:
    """Each chunk, and whether its index says that it holds pictures.

    They are found by their signature, since the stock readers stop at the first damaged record.
    """
    stream = io.BytesIO(data)
    at = data.find(_CHUNK_SIGNATURE, _SIGNATURE_OFFSET_BYTES)
    while at >= 0:
        if data.startswith(FRAME_HEADER, at + _DATA_OFFSET_BYTES):  # or it is a chunk's entry in the summary
            stream.seek(at - _SIGNATURE_OFFSET_BYTES)
            with contextlib.suppress(McapError, OverflowError):
                chunk = Chunk.read(ReadDataStream(stream))
                index = stream.read(_INDEX_START.size).ljust(_INDEX_START.size, b"\0")
                opcode, _, channel_id = _INDEX_START.unpack(index)
                yield chunk, opcode == Opcode.MESSAGE_INDEX and channel_id == CHANNEL_IDS[Photo]
        at = data.find(_CHUNK_SIGNATURE, at + 1)


def messages_in(chunk: Chunk) -> list[Message]:
    """Empty if the chunk fails its checksum."""
    try:
        records = breakup_chunk(chunk, validate_crc=True)
    except DAMAGE:
        return []
    return [record for record in records if isinstance(record, Message)]
