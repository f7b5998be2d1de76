import io
import random
import shutil

import pytest
from mcap.reader import make_reader
from mcap.records import Message

from footwise.errors import LogError
from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.schema import CoreStart, Step, WalkStart
from footwise.fieldlog.segment import find_chunks, load_segment, messages_in, start_segment, write_chunk
from footwise_tools.logs.upkeep import repair
from tests.edge.fieldlog.made_up import read_walk, write_walk

TRIES = 100


def stock_messages(data):
    reader = make_reader(io.BytesIO(data), validate_crcs=True)
    return {(message.channel_id, message.sequence, message.data) for _, _, message in reader.iter_messages()}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A segment, and for each chunk its bytes and its messages, by the stock reader's account."""
    walk = write_walk(tmp_path_factory.mktemp("whole"), 14, fps=2, pictures="walk-jpeg", jpeg_quality=50)
    data, chunks = (walk / "00000.mcap").read_bytes(), []
    indexes = make_reader(io.BytesIO(data)).get_summary().chunk_indexes
    for index, (chunk, _) in zip(indexes, find_chunks(data), strict=True):
        place = slice(index.chunk_start_offset, index.chunk_start_offset + index.chunk_length)
        chunks.append((place, {(m.channel_id, m.sequence, m.data) for m in messages_in(chunk)}))
    assert set().union(*(messages for _, messages in chunks)) == stock_messages(data)
    return data, chunks


def cut(data, rng):
    return data[: rng.randrange(len(data))]


def zero_to_the_end(data, rng):
    return cut(data, rng).ljust(len(data), b"\0")


def overwrite(data, rng, fill):
    at = rng.randrange(len(data))
    patch = fill(min(rng.choice([1, 16, 512, 4096]), len(data) - at))
    return data[:at] + patch + data[at + len(patch) :]


DAMAGES = {
    "cut": cut,
    "zeros to the end": zero_to_the_end,
    "zeros within": lambda data, rng: overwrite(data, rng, bytes),
    "noise within": lambda data, rng: overwrite(data, rng, rng.randbytes),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_damage_loses_only_the_chunks_touched_is_reported_and_is_repaired(whole, tmp_path, damage):
    data, chunks = whole
    rng, everything = random.Random(damage), stock_messages(data)
    for _ in range(TRIES):
        if (damaged := DAMAGES[damage](data, rng)) == data:
            continue
        (tmp_path / "0.mcap").write_bytes(damaged)
        walk, records = read_walk(tmp_path)
        untouched = set().union(*(messages for place, messages in chunks if damaged[place] == data[place]))
        assert walk.loss
        repair(walk)
        kept = stock_messages((tmp_path / "0.mcap").read_bytes())
        assert untouched <= kept <= everything
        assert len(records) == len(kept)
        repaired, again = read_walk(tmp_path)
        assert again == records
        assert not repaired.loss.broken_segments
        assert repaired.loss.gaps == walk.loss.gaps
        assert (tmp_path / "0.damaged").read_bytes() == damaged
        (tmp_path / "0.damaged").unlink()


def test_damage_to_any_byte_of_the_summary_is_not_taken_for_a_copy(whole, tmp_path):
    data, chunks = whole
    for at in range(chunks[-1][0].stop, len(data)):
        if data[at]:
            (tmp_path / "0.mcap").write_bytes(damaged := data[:at] + b"\0" + data[at + 1 :])
            assert load_segment(tmp_path / "0.mcap") == damaged


def test_losing_the_head_of_a_file_keeps_the_settings_and_names_the_gap(whole, tmp_path):
    data, chunks = whole
    lost_bytes = chunks[4][0].start
    (tmp_path / "0.mcap").write_bytes(bytes(lost_bytes) + data[lost_bytes:])
    walk, records = read_walk(tmp_path)
    assert {WalkStart, CoreStart} <= set(map(type, records))
    assert (walk.start_s, walk.loss.gaps, walk.loss.picture_count) == (0, [(None, 2.5)], 5)


def test_a_missing_segment_is_a_gap(tmp_path):
    (write_walk(tmp_path, 130, fps=1) / "00001.mcap").unlink()
    walk, _ = read_walk(tmp_path)
    assert walk.loss.gaps == [(60, 122)]
    assert walk.loss.ended


def test_fields_and_records_added_later_are_passed_over(tmp_path):
    step = (
        b'{"t_s":1,"core":1,"index":0,"mode":"m","scene_interval_s":1,"state":"s","cue":"c","cue_serial":0,'
    )
    with (tmp_path / "0.mcap").open("wb") as file:
        messages = [Message(99, 0, b"{}", 0, 0), Message(3, 0, step + b'"new":1}', 0, 1)]
        write_chunk(start_segment(file), messages)
    walk, (record,) = read_walk(tmp_path)
    assert isinstance(record, Step)
    assert walk.loss.record_count == 0


def test_a_newer_format_is_refused(whole, tmp_path):
    (tmp_path / "0.mcap").write_bytes(whole[0].replace(b"log format 1", b"log format 2"))
    with pytest.raises(LogError, match="newer Footwise"):
        read_walk(tmp_path)


def test_walks_are_found_when_renamed_or_sorted_into_folders(tmp_path):
    shutil.move(write_walk(tmp_path / "P1/monday", 1), tmp_path / "P1/monday/to the shop")
    other = write_walk(tmp_path / "P2", 1)
    (other / "._00000.mcap").write_bytes(b"left by a Mac")
    assert [(walk.name, len(walk.segments)) for walk in find_walks(tmp_path)] == [
        ("to the shop", 1),
        (other.name, 1),
    ]
