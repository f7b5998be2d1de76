import csv

import cv2
import pytest

from footwise.fieldlog.folder import UNCOLLECTED, in_use
from footwise.fieldlog.schema import Bookmark, Health
from footwise.settings.log import TrialSettings
from tests.edge.fieldlog.made_up import write_walk

TRIAL = TrialSettings(participant="P1", route="A")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_list_describes_each_walk_in_a_line(tmp_path, footwise):
    first = write_walk(tmp_path, 125.5, [Bookmark(1.0)], fps=2, source="\x1b[2Jpark.mp4")
    second = write_walk(tmp_path, 2.1, pictures="walk", trial=TRIAL)
    lines = footwise("logs", "list", tmp_path).output.splitlines()
    assert lines[0].startswith(f"{first.name}: 2 min 5 s, ")
    assert lines[0].endswith("no pictures, from ?[2Jpark.mp4, has marked moments.")
    assert lines[1].startswith(f"{second.name}: 2.0 s, ")
    assert lines[1].endswith("pictures of the whole walk, from walk.mp4, trial of P1 on A, not collected.")


def test_check_names_the_loss_before_and_after_repair(tmp_path, footwise):
    segment = write_walk(tmp_path, 130, fps=1) / "00000.mcap"
    assert footwise("logs", "check", tmp_path).exit_code == 0
    segment.write_bytes(segment.read_bytes()[: segment.stat().st_size // 2])
    damaged = footwise("logs", "check", tmp_path)
    assert damaged.exit_code == 1
    assert "to 1:01.0" in damaged.output
    assert "00000.mcap" in damaged.output
    assert "repaired 1 file" in footwise("logs", "repair", tmp_path).output
    repaired = footwise("logs", "check", tmp_path).output
    assert "to 1:01.0" in repaired
    assert "00000.mcap" not in repaired
    assert {path.stat().st_mode & 0o777 for path in segment.parent.iterdir()} == {0o600}


def test_a_walk_still_being_written_is_neither_repaired_nor_released(tmp_path, footwise):
    walk = write_walk(tmp_path / "log", 3, trial=TRIAL)
    (walk / "00001.mcap").write_bytes(b"just begun")
    with in_use(walk):
        assert "left alone" in footwise("logs", "repair", walk).output
        assert "again later" in footwise("logs", "collect", walk, "--out", tmp_path / "copy").output
    assert (walk / "00001.mcap").read_bytes() == b"just begun"
    assert (walk / UNCOLLECTED).exists()


def test_collecting_onto_itself_releases_nothing(tmp_path, footwise):
    walk = write_walk(tmp_path, 1, trial=TRIAL)
    assert footwise("logs", "collect", tmp_path, "--out", tmp_path).exit_code == 1
    assert (walk / UNCOLLECTED).exists()


def test_collecting_never_replaces_a_copy_with_a_damaged_original(tmp_path, footwise):
    segment = write_walk(tmp_path / "log", 3) / "00000.mcap"
    whole = segment.read_bytes()
    footwise("logs", "collect", tmp_path / "log", "--out", tmp_path / "copy")
    segment.write_bytes(whole[:100])
    assert footwise("logs", "collect", tmp_path / "log", "--out", tmp_path / "copy").exit_code == 1
    assert next((tmp_path / "copy").rglob("*.mcap")).read_bytes() == whole


def test_export_writes_numbers_as_numbers_and_text_as_text(tmp_path, footwise):
    notes = ['=HYPERLINK("x")', "+1", "-1", "@SUM(A1)", "\t=1", 'kerb, "high"\nnaïve']
    events = [Bookmark(1.0, note) for note in notes] + [Health(2.0, battery_percent=80.0)]
    write_walk(tmp_path / "log", 3, events, source="=1+1.mp4").rename(tmp_path / "log/=walk")
    assert footwise("logs", "export", tmp_path / "log", "--out", tmp_path / "out").exit_code == 0
    frames, events, health = (
        rows_of(tmp_path / f"out/{name}.csv") for name in ("frames", "events", "health")
    )
    assert len(frames) == 30
    assert [frames[20][key] for key in ("walk", "t_s", "cue", "cue_deg", "latency_ms")] == [
        "'=walk",
        "2.0",
        "steer",
        "-20.0",
        "",
    ]
    assert [row["detail"] for row in events if row["event"] == "mark"] == [
        *(f"'{note}" for note in notes[:5]),
        notes[5],
    ]
    assert [row["name"] for row in events if row["event"] == "start"] == ["'=1+1.mp4"]
    assert [(row["battery_percent"], row["temperature_c"]) for row in health] == [("80.0", "")]
    assert not (tmp_path / "out/images").exists()


def test_export_lays_pictures_out_for_training_and_keeps_outlines(tmp_path, footwise):
    write_walk(tmp_path / "log", 3, pictures="walk")
    (tmp_path / "out/masks").mkdir(parents=True)
    (tmp_path / "out/masks/mine.png").write_bytes(b"an hour's work")
    footwise("logs", "export", tmp_path / "log", "--out", tmp_path / "out", "--every", 0.5)
    images = sorted((tmp_path / "out/images").iterdir())
    assert [cv2.imread(str(image)).shape for image in images] == [(48, 64, 3)] * 6
    assert (tmp_path / "out/masks/mine.png").read_bytes() == b"an hour's work"


COMMANDS = [
    ("logs", "list"),
    ("logs", "check"),
    ("logs", "repair"),
    ("logs", "export"),
    ("replay",),
    ("report",),
]


def run(footwise, command, log, out):
    return footwise(*command, log, *(("--out", out) if command[-1] in ("export", "report") else ()))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", ["absent", "empty", "notes.txt"])
def test_what_is_no_log_is_refused_in_one_line(tmp_path, footwise, command, name):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").touch()
    result = run(footwise, command, tmp_path / name, tmp_path / "out")
    assert result.exit_code == 1
    assert len(result.output.splitlines()) == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("remains", [b"", bytes(5000)], ids=["empty", "zeros"])
def test_a_log_of_which_nothing_is_left_opens_and_says_so(tmp_path, footwise, command, remains):
    (write_walk(tmp_path / "log", 1) / "00000.mcap").write_bytes(remains)
    output = run(footwise, command, tmp_path / "log", tmp_path / "out").output
    assert "Nothing in this log can be read" in output or "no description survives" in output


def test_another_programs_mcap_file_is_refused_and_never_rewritten(tmp_path, footwise):
    from mcap.writer import Writer

    with (tmp_path / "robot.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.add_message(writer.register_channel("/scan", "json", 0), 0, b"{}", 0)
        writer.finish()
    before = (tmp_path / "robot.mcap").read_bytes()
    result = footwise("logs", "repair", tmp_path / "robot.mcap")
    assert result.exit_code == 1
    assert "another program" in result.output
    assert (tmp_path / "robot.mcap").read_bytes() == before
