import base64
import dataclasses
import errno
import json
import math
import os
import stat

import pytest
from mcap.reader import make_reader

from footwise.errors import LogError
from footwise.fieldlog.file_log import FileLog
from footwise.fieldlog.folder import walks_in
from footwise.fieldlog.schema import (
    TOPICS,
    Bookmark,
    CoreStart,
    CueChange,
    LoggedMaps,
    Photo,
    StateChange,
    Step,
    WalkStart,
)
from footwise.records import Frame
from tests.edge.fieldlog.made_up import CAMERA, PICTURE, read_walk, result_at, settings_with, write_walk


def test_a_walk_holds_every_frame_with_its_changes_settings_and_model(tmp_path):
    write_walk(tmp_path, 10, source="/home/someone/walk.mp4")
    walk, records = read_walk(tmp_path)

    def of(kind):
        return [record for record in records if isinstance(record, kind)]

    assert not walk.loss
    assert [step.index for step in of(Step)] == list(range(100))
    assert [(change.t_s, change.state, change.reason) for change in of(StateChange)] == [
        (0, "guiding", None),
        (5, "unsure", "dark"),
        (6, "guiding", None),
    ]
    assert [(cue.t_s, cue.cue_deg) for cue in of(CueChange) if cue.cue == "steer"] == [(2, -20)]
    assert len(of(LoggedMaps)) == 20
    assert of(CoreStart)[0].model_sha256 == "ab" * 32
    assert of(WalkStart)[0].settings["wearer"]["camera_height_m"] == 1.6
    assert of(WalkStart)[0].source == "walk.mp4"


def test_a_step_holds_every_input_of_the_core():
    assert {field.name for field in dataclasses.fields(Frame)} - {"picture"} <= set(Step.__struct_fields__)


def test_a_number_that_is_not_finite_is_logged_as_unknown(tmp_path):
    with FileLog(tmp_path, "x", CAMERA, settings_with(), "model", "0") as log:
        log.add(
            Frame(PICTURE, 0.0), dataclasses.replace(result_at(0.0), steer_deg=math.nan, gaze=(math.inf, 0.5))
        )
    _, (step,) = read_walk(tmp_path, Step)
    assert (step.steer_deg, step.gaze) == (None, (None, 0.5))


def test_stored_schemas_keep_their_released_names(tmp_path):
    with next(write_walk(tmp_path, 2, fps=1).glob("*.mcap")).open("rb") as file:
        names = {schema.name for schema in make_reader(file).get_summary().schemas.values()}
    assert {f"footwise.v1.{name}" for name in ("Walk", "Step", "Maps", "Fault", "Mark")} <= names


def test_the_stock_reader_opens_each_minute_alone(tmp_path):
    segments = sorted(write_walk(tmp_path, 130, fps=1, pictures="walk").glob("*.mcap"))
    assert len(segments) == 3
    for segment in segments:
        with segment.open("rb") as file:
            messages = list(make_reader(file, validate_crcs=True).iter_messages())
        names = {channel.topic: schema.name for schema, channel, _ in messages}
        assert {"/walk", "/core", "/step"} <= set(names)
        assert (names["/step"], names["/photo"]) == ("footwise.v1.Step", "foxglove.CompressedImage")
        assert names["/walk"] == "footwise.v1.Walk"
        for schema, _, message in messages:
            assert set(json.loads(message.data)) <= set(json.loads(schema.data)["properties"])


def plottable(shape, name=""):
    """The numeric fields that Foxglove's and Lichtblick's parseJsonSchema finds. It fails where they do."""
    if shape["type"] == "object":
        fields = shape["properties"].items()
        return {found for key, field in fields for found in plottable(field, f"{name}.{key}")}
    if shape["type"] == "array":
        assert shape["items"]["type"] != "array" and "contentEncoding" not in shape["items"]
        return plottable(shape["items"], f"{name}[:]")
    assert shape["type"] in ("boolean", "string", "number", "integer")
    assert shape.get("contentEncoding") in (None, "base64")
    return {name} if shape["type"] in ("number", "integer") else set()


def test_viewers_can_parse_every_topic_plot_its_numbers_and_show_the_pictures(tmp_path):
    (segment,) = write_walk(tmp_path, 2, pictures="walk").glob("*.mcap")
    with segment.open("rb") as file:
        reader = make_reader(file)
        summary = reader.get_summary()
        photo = json.loads(next(reader.iter_messages("/photo"))[2].data)
    shapes = {c.topic: json.loads(summary.schemas[c.schema_id].data) for c in summary.channels.values()}
    numbers = {name for topic, shape in shapes.items() for name in plottable(shape, topic)}
    assert {f"{topic}.t_s" for topic in TOPICS.values()} <= numbers
    assert {"/step.steer_deg", "/step.gaze[:]", "/cue.cue_deg", "/health.battery_percent"} <= numbers
    assert {"/photo.timestamp.sec", "/photo.timestamp.nsec"} <= numbers
    assert shapes["/photo"]["properties"]["data"]["contentEncoding"] == "base64"
    assert photo["format"] == "png" and photo["frame_id"]
    assert base64.b64decode(photo["data"]).startswith(b"\x89PNG")


def test_no_picture_is_kept_by_default_even_at_a_mark(tmp_path):
    write_walk(tmp_path, 5, [Bookmark(3.0)])
    assert read_walk(tmp_path, Photo)[1] == []


def test_pictures_around_marks_cover_the_window_once_and_nothing_else(tmp_path):
    marks = [Bookmark(10.0), Bookmark(11.0), Bookmark(20.0)]
    write_walk(tmp_path, 30, marks, fps=2, pictures="marks", before_mark_s=3, after_mark_s=2)
    times_s = [photo.t_s for photo in read_walk(tmp_path, Photo)[1]]
    assert times_s == [half / 2 for half in (*range(14, 27), *range(34, 45))]


def test_only_the_owner_can_read_a_log(tmp_path):
    walk = write_walk(tmp_path / "logs", 2, [Bookmark(1.0)])
    assert {stat.S_IMODE(path.stat().st_mode) for path in (walk, walk.parent)} == {0o700}
    assert {stat.S_IMODE(path.stat().st_mode) for path in walk.iterdir()} == {0o600}


def test_names_keep_their_order_and_never_collide_without_a_clock(tmp_path):
    walks = [write_walk(tmp_path / "one", 0.1) for _ in range(3)]
    os.utime(walks[2], (0, 0))
    assert walks_in(tmp_path / "one") == walks
    assert write_walk(tmp_path / "another board", 0.1).name != walks[0].name


def test_a_folder_that_cannot_be_made_is_refused_before_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(LogError, match="Cannot write the log"):
        FileLog(tmp_path / "file/logs", "x", CAMERA, settings_with(), "model", "0")


def test_a_disk_that_fails_midway_lets_a_file_finish_and_then_says_so(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    cues = []
    with (
        pytest.raises(LogError, match="No space"),
        FileLog(tmp_path, "x", CAMERA, settings_with(), "m", "0") as log,
    ):
        for t_s in range(9):
            if t_s == 3:
                monkeypatch.setattr("footwise.fieldlog.writer.write_chunk", full)
            if t_s == 6:
                monkeypatch.undo()
            cues.append(log.add(Frame(PICTURE, t_s), result_at(t_s)))
    assert len(cues) == 9
    assert read_walk(tmp_path)[0].loss.gaps == [(2, 6)]
