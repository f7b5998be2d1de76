import json
import wave
from dataclasses import replace
from itertools import islice

import av
import msgspec
import numpy as np
import pytest
from scipy.io import wavfile

from footwise.core import Core
from footwise.cues import Mode, Talk
from footwise.fieldlog.packer import Packer
from footwise.fieldlog.schema import Bookmark, Step
from footwise.fieldlog.writer import WalkWriter
from footwise.lines import encode_line
from footwise.records import Frame
from footwise.settings import Settings
from footwise.settings.walking import WearerSettings
from footwise.vision.model import load_model
from footwise_tools.logs.replay import Replay, restore_settings
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import CAMERAS, Renderer
from tests.edge.fieldlog.made_up import read_walk, settings_with, write_walk

SETTINGS = msgspec.structs.replace(settings_with(pictures="walk"), wearer=WearerSettings(camera_height_m=1.5))
FIRST_LIFE = 50  # frames before vision restarts


@pytest.fixture(scope="module")
def walked():
    """The entries and the lines of a walk with dropped frames, a gyro, a changing rate and a restart."""
    course, model, camera = Course("straight", seed=0), load_model(), CAMERAS[66]
    renderer, rng = Renderer(course, camera), np.random.default_rng(0)
    kept = (moment for moment in open_loop(course, fps=30, across_m=0.5) if rng.random() > 0.3)
    entries, lines = [], []
    for index, (t_s, pose) in enumerate(islice(kept, FIRST_LIFE + 15)):
        if index in (0, FIRST_LIFE):
            core, packer = Core(camera, SETTINGS, model), Packer(camera, SETTINGS, model.name, model.sha256)
        gyro_dps = tuple(rng.normal(size=3).astype(np.float32).tolist()) if index % 2 else None
        mode = Mode.CROSSING if 40 < index < 45 else Mode.WALK
        frame = Frame(renderer.render(pose, t_s), 1234.56789 + t_s, gyro_dps, mode, 0.1 + index // 20 * 0.07)
        frame = replace(frame, talk=list(Talk)[index // 25], acknowledges=index == 30, asks=index in (0, 35))
        result = core.step(frame)
        entries.append(packer.pack(frame, result))
        lines.append(encode_line(result))
    return entries, b"".join(lines)


def store(folder, entries, settings=SETTINGS):
    writer = WalkWriter(folder, settings, None, None)
    for first in range(0, len(entries), 20):
        writer.write(entries[first : first + 20], sync=False)
    writer.close()
    return folder


def test_a_whole_walk_replays_exactly_through_drops_rate_changes_and_a_restart(walked, tmp_path, footwise):
    entries, lines = walked
    result = footwise(
        "replay", store(tmp_path / "log", entries), "--check", "--jsonl", tmp_path / "again.jsonl"
    )
    assert result.exit_code == 0
    assert f"The same cues in all {len(entries)} frames." in result.output
    assert "pproximate" not in result.output
    assert (tmp_path / "again.jsonl").read_bytes() == lines
    assert b'"state":"guiding"' in lines


def test_replay_gives_the_core_what_the_wearer_pressed(walked, tmp_path):
    walk, logged = read_walk(store(tmp_path, walked[0][:40]), Step)
    reruns = [replayed.rerun for replayed in Replay(walk, load_model(), {})]
    pressed = [
        [(step.talk, step.acknowledges, step.asks) for step in steps]
        for steps in (logged, [rerun.step for rerun in reruns])
    ]
    assert pressed[0] == pressed[1]
    assert {("quiet", False, True), ("normal", True, False)} < set(pressed[0])
    assert [index for index, rerun in enumerate(reruns) if rerun.result.answer] == [0, 35]


def test_after_a_gap_replay_is_approximate_until_the_next_core(walked, tmp_path, footwise):
    entries = walked[0][:20] + walked[0][25:]
    output = footwise("replay", store(tmp_path, entries)).output
    walk, steps = read_walk(tmp_path, Step)
    first_s, last_s = (steps[place].t_s - walk.start_s for place in (20, FIRST_LIFE - 6))
    assert f"Approximate from 0:{first_s:04.1f} to 0:{last_s:04.1f}" in output
    assert "Frames are lost" in output


def test_losing_a_cores_first_entry_still_replays(walked, tmp_path, footwise):
    output = footwise("replay", store(tmp_path, walked[0][1:FIRST_LIFE])).output
    assert "Approximate from" in output
    assert "Only" not in output


def test_pictures_around_a_mark_replay_approximately(walked, tmp_path, footwise):
    entries, last_s = walked[0][:FIRST_LIFE], json.loads(walked[1].splitlines()[FIRST_LIFE - 1])["t"]
    store(tmp_path, [*entries, Bookmark(last_s)], settings_with(pictures="marks", before_mark_s=0.5))
    result = footwise("replay", tmp_path, "--check")
    assert result.exit_code == 1
    assert "frames have pictures" in result.output
    assert "Approximate from" in result.output


def test_other_settings_show_where_the_cues_differ(walked, tmp_path, footwise):
    (tmp_path / "other.toml").write_text("[wearer]\ncamera_pitch_deg = -60\n[camera]\nhfov_deg = 150")
    result = footwise("replay", store(tmp_path, walked[0]), "--check", "--config", tmp_path / "other.toml")
    assert result.exit_code == 1
    assert ": logged " in result.output


def test_stored_settings_open_with_keys_added_or_removed_and_change_only_where_asked():
    stored = {"wearer": {"camera_height_m": 1.2, "since_removed": 1}, "a_later_table": {}}
    settings = restore_settings(stored, {"wearer": {"width_m": 0.9}})
    assert settings == Settings(wearer=WearerSettings(camera_height_m=1.2, width_m=0.9))


def test_without_pictures_the_logged_cues_are_listed_sounded_and_drawn(tmp_path, footwise):
    write_walk(tmp_path / "log", 5, fps=5)
    files = [tmp_path / name for name in ("a.wav", "a.mp4", "a.jsonl")]
    output = footwise(
        "replay", tmp_path / "log", "--wav", files[0], "--video", files[1], "--jsonl", files[2]
    ).output
    assert "0:02.0 steer left" in output
    with wave.open(str(files[0])) as wav:
        rate = wav.getframerate()
        sound = np.frombuffer(wav.readframes(wav.getnframes()), np.int16).reshape(-1, 2).astype(float)
    left, right = (sound[2 * rate : 4 * rate] ** 2).sum(axis=0)
    assert left > 1.2 * right > 0
    with av.open(files[1]) as video:
        assert video.streams.video[0].frames == 25
    line = json.loads(files[2].read_text().splitlines()[10])
    assert (line["t"], line["cue"], line["cue_deg"]) == (2, "steer", -20)
    assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


def test_a_notice_and_the_side_of_a_stop_come_back_from_the_log(tmp_path, footwise):
    write_walk(tmp_path / "log", 9, fps=5)
    sound_file, lines = tmp_path / "a.wav", tmp_path / "a.jsonl"
    output = footwise("replay", tmp_path / "log", "--wav", sound_file, "--jsonl", lines).output
    assert "0:04.0 notice right (something at head height)" in output
    stop = json.loads(lines.read_text().splitlines()[40])
    assert (stop["hazard_deg"], stop["words"]) == (25, "Wall")
    rate, sound = wavfile.read(sound_file)
    for second in 4, 8:
        left, right = sound[second * rate :][: rate // 4].std(axis=0)
        assert right > 2 * left > 0


def test_one_file_cannot_hold_two_walks(tmp_path, footwise):
    write_walk(tmp_path, 1)
    newest = write_walk(tmp_path, 1)
    result = footwise("replay", tmp_path, "--wav", tmp_path / "a.wav")
    assert result.exit_code == 1
    assert newest.name in result.output
    assert not (tmp_path / "a.wav").exists()
