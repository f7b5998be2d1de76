"""A log that another MCAP tool has copied."""

import pytest
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer

from footwise.fieldlog.schema import Photo, Step
from tests.edge.fieldlog.made_up import read_walk, write_walk


def copy_in_place(path, skips=lambda message: False, keeps_name=False, **options):
    """As a tool does that registers each channel when it first meets it, and orders by time."""
    with path.open("rb") as file:
        reader = make_reader(file)
        messages, library = list(reader.iter_messages()), reader.get_header().library
    with path.open("wb") as file:
        writer, ids = Writer(file, **options), {}
        writer.start(library=library if keeps_name else "another tool")
        for schema, channel, message in messages:
            if channel.topic not in ids:
                schema_id = writer.register_schema(schema.name, schema.encoding, schema.data)
                ids[channel.topic] = writer.register_channel(channel.topic, "json", schema_id)
            if not skips(message):
                writer.add_message(ids[channel.topic], message.log_time, message.data, 0, message.sequence)
        writer.finish()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"keeps_name": True},
        {"compression": CompressionType.LZ4, "enable_crcs": False},
        {"compression": CompressionType.NONE},
        {"use_chunking": False},
    ],
)
def test_a_copy_holds_the_same_records_and_has_lost_nothing(tmp_path, options):
    segment = write_walk(tmp_path, 3, pictures="walk") / "00000.mcap"
    before = [read_walk(tmp_path, kind)[1] for kind in (Step, Photo)]
    copy_in_place(segment, **options)
    assert [read_walk(tmp_path, kind)[1] for kind in (Step, Photo)] == before and all(before)
    assert not read_walk(tmp_path)[0].loss


def test_what_a_copy_lacks_is_still_counted(tmp_path):
    segment = write_walk(tmp_path, 3) / "00000.mcap"
    copy_in_place(segment, skips=lambda message: message.sequence == 10, chunk_size=2000)
    assert read_walk(tmp_path)[0].loss.record_count == 1
    segment.write_bytes(segment.read_bytes()[: segment.stat().st_size // 2])
    walk, steps = read_walk(tmp_path, Step)
    assert 0 < len(steps) < 30 and walk.loss.broken_segments == [segment] and not walk.loss.ended
