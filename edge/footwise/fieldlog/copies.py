"""A log that another MCAP tool has copied, written again in memory as Footwise lays one out.

Such a tool numbers the channels afresh, and may chunk, compress and order the messages as it likes.
"""

import io
import struct

from mcap.exceptions import McapError
from mcap.reader import SeekingReader
from mcap.records import Channel, DataEnd, Message, Schema
from mcap.stream_reader import StreamReader
from zstandard import ZstdError

from footwise.fieldlog.schema import CHANNEL_IDS, TOPICS, Photo

DAMAGE = (McapError, ZstdError, struct.error, ValueError, OverflowError, MemoryError, RuntimeError)
"""What reading damaged MCAP raises."""
_IDS = {topic: CHANNEL_IDS[kind] for kind, topic in TOPICS.items()}
_LATER_KIND = 0xFFFF  # for a record that a later version added


def is_laid_out_as_ours(data: bytes) -> bool:
    """By its summary. One that was never closed is taken to be."""
    try:
        summary = SeekingReader(io.BytesIO(data)).get_summary()
    except (*DAMAGE, OSError):
        return True
    return summary is None or (
        all(_IDS.get(channel.topic, channel.id) == channel.id for channel in summary.channels.values())
        and all(chunk.compression == "zstd" for chunk in summary.chunk_indexes)
    )


def chunks_of_copy(data: bytes) -> tuple[list[list[Message]], bool] | None:
    """Its messages on our channels, in chunks, and whether it is whole. None for a damaged log of our own."""
    schemas: dict[int, str] = {}
    ids: dict[int, int] = {}
    messages, is_whole = [], True
    try:
        for record in StreamReader(io.BytesIO(data), validate_crcs=True).records:
            if isinstance(record, Schema):
                schemas[record.id] = record.name
            elif isinstance(record, Channel):
                if record.topic in _IDS or schemas.get(record.schema_id, "").startswith("footwise."):
                    ids[record.id] = _IDS.get(record.topic, _LATER_KIND)
            elif isinstance(record, Message) and record.channel_id in ids:
                record.channel_id = ids[record.channel_id]
                messages.append(record)
            elif isinstance(record, DataEnd):
                break
    except DAMAGE:
        is_whole = False
    if not is_whole and all(ours in (theirs, _LATER_KIND) for theirs, ours in ids.items()):
        return None
    messages.sort(key=lambda message: (message.channel_id == CHANNEL_IDS[Photo], message.sequence))
    photos = [[message] for message in messages if message.channel_id == CHANNEL_IDS[Photo]]
    return [messages[: len(messages) - len(photos)], *photos], is_whole
