import json
import subprocess
import sys
import wave

import av
import cv2
import numpy as np
import pytest

from footwise_tools.common.movie import MovieWriter
from footwise_tools.simulator.sample_walk import rendered_walk
from tests.edge.capture.clips import write_clip

PUBLIC_KEYS = {"t", "state", "cue", "steer_deg", "heading_deg", "yaw_dps", "pitch_dps", "gaze"}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "walk.mp4"
    with MovieWriter(path) as movie:
        for frame in rendered_walk(2.5):
            movie.add(frame.picture, frame.t_s)
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_video_gives_a_line_a_frame_a_sound_track_and_an_overlay(footwise, clip, tmp_path):
    jsonl, wav, video = (tmp_path / name for name in ("a.jsonl", "a.wav", "a.mp4"))
    assert (
        footwise("run", clip, "--hfov", 62, "--jsonl", jsonl, "--wav", wav, "--video", video).exit_code == 0
    )

    lines = lines_of(jsonl)
    assert [line["t"] for line in lines] == pytest.approx(np.arange(75) / 30, abs=1e-3)
    assert all(line.keys() >= PUBLIC_KEYS for line in lines)
    assert all(line["steer_deg"] is None for line in lines if line["state"] != "guiding")
    assert (lines[0]["yaw_dps"], lines[-1]["state"]) == (None, "guiding")
    with wave.open(str(wav)) as sound:
        assert sound.getnchannels() == 2
        assert sound.getnframes() / sound.getframerate() == pytest.approx(2.6, abs=0.4)
    with av.open(video) as movie:
        assert movie.streams.video[0].frames == 75
        sound = np.hstack([frame.to_ndarray() for frame in movie.decode(audio=0)])
    assert len(sound) == 2
    assert np.abs(sound).max() > 0.01


@pytest.mark.parametrize("pictures", ["marks", "walk", "walk-jpeg"])
def test_logging_pictures_changes_no_cue_and_only_lossless_ones_replay_exactly(
    footwise, clip, tmp_path, pictures
):
    (tmp_path / "log.toml").write_text(f'[log]\npictures = "{pictures}"\njpeg_quality = 50')
    plain, logged, log = tmp_path / "plain.jsonl", tmp_path / "logged.jsonl", tmp_path / "log"
    footwise("run", clip, "--jsonl", plain)
    footwise("run", clip, "--jsonl", logged, "--log", log, "--config", tmp_path / "log.toml")
    assert lines_of(logged) == lines_of(plain)
    replay = footwise("replay", log, "--check")
    assert (replay.exit_code == 0) == (pictures == "walk")
    assert ("Approximate" in replay.output) == (pictures == "walk-jpeg")


@pytest.mark.realtime
def test_a_paced_file_gives_the_same_lines_even_when_the_machine_cannot_keep_up(footwise, clip, tmp_path):
    settings = tmp_path / "touch.toml"
    settings.write_text(
        f'[sound]\noutput = "absent"\n[log]\npictures = "walk"\n'
        f'[device]\nscene_rate_hz = 20\nstate_folder = "{tmp_path}"'
    )
    fast, paced, log = tmp_path / "fast.jsonl", tmp_path / "paced.jsonl", tmp_path / "log"
    run = ["run", clip, "--config", settings, "--fps", "240"]
    footwise(*run, "--jsonl", fast)
    script = "from footwise_tools.cli import main; main()"
    subprocess.run(
        [sys.executable, "-c", script, *run, "--jsonl", paced, "--log", log, "--realtime"], check=True
    )
    assert lines_of(paced) == lines_of(fast)
    assert "The same cues in all 75 frames." in footwise("replay", log, "--check").output


@pytest.mark.parametrize(("yaw_dps", "pitch_dps"), [(40, 0), (0, -25)])
def test_a_turning_camera_gives_rates_with_the_right_signs(footwise, tmp_path, yaw_dps, pitch_dps):
    photo = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (200, 260), np.uint8), (0, 0), 1.2)
    photo = cv2.equalizeHist(cv2.resize(photo, (1040, 800), interpolation=cv2.INTER_CUBIC))
    focal_px = 160 / np.tan(np.radians(30))
    to_photo = np.array([[focal_px, 0, 520], [0, focal_px, 400], [0, 0, 1]])
    to_ray = np.linalg.inv([[focal_px, 0, 159.5], [0, focal_px, 119.5], [0, 0, 1]])
    for index in range(10):
        turn = cv2.Rodrigues(np.radians([pitch_dps, yaw_dps, 0.0]) * index / 20)[0]
        view = cv2.warpPerspective(photo, np.linalg.inv(to_photo @ turn @ to_ray), (320, 240))
        cv2.imwrite(str(tmp_path / f"{index}.png"), view)
    footwise("run", tmp_path, "--fps", 20, "--hfov", 60, "--jsonl", tmp_path / "a.jsonl")
    rates_dps = [(line["yaw_dps"], line["pitch_dps"]) for line in lines_of(tmp_path / "a.jsonl")[1:]]
    assert np.median(rates_dps, axis=0) == pytest.approx((yaw_dps, pitch_dps), abs=1)


def test_what_a_truncated_video_yielded_is_kept(footwise, tmp_path):
    whole = write_clip(tmp_path / "cut.mp4", options={"movflags": "faststart"})
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    done = footwise("run", whole, "--jsonl", tmp_path / "a.jsonl", "--video", tmp_path / "a.mp4")
    assert (done.exit_code, len(done.stderr.splitlines())) == (1, 1)
    assert 5 < (kept := len(lines_of(tmp_path / "a.jsonl"))) < 40
    with av.open(tmp_path / "a.mp4") as movie:
        assert movie.streams.video[0].frames == kept


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.mp4"], "absent.mp4"),
        (["empty.mp4"], "empty.mp4"),
        (["text.mp4"], "text.mp4"),
        (["walk.mp4", "--model", "text.mp4"], "text.mp4"),
        (["walk.mp4", "--config", "typo.toml"], "hfov_dge"),
        (["walk.mp4", "--hfov", "0"], "--hfov"),
        (["walk.mp4", "--fps", "fast"], "--fps"),
        (["walk.mp4", "--video", "walk.mp4"], "walk.mp4"),
        (["walk.mp4", "--video", "out.gif"], "out.gif"),
        (["walk.mp4", "--wav", "text.mp4/out.wav"], "text.mp4"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(footwise, clip, tmp_path, monkeypatch, arguments, named):
    files = {
        "walk.mp4": clip.read_bytes(),
        "empty.mp4": b"",
        "text.mp4": b"not a video\n" * 50,
        "typo.toml": b"[camera]\nhfov_dge = 60",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    done = footwise("run", *arguments, "--jsonl", "out.jsonl")
    assert done.exit_code != 0
    assert [named in line for line in done.stderr.splitlines()] == [True]
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_a_missing_extra_is_named_in_one_line(clip, tmp_path):
    script = "import sys; sys.modules['av'] = None; from footwise_tools.cli import main; main()"
    arguments = ["run", clip, "--video", tmp_path / "a.mp4"]
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 1
    assert ["workstation" in line for line in done.stderr.splitlines()] == [True]


def test_a_long_gap_between_frames_costs_the_sound_track_no_memory(tmp_path):
    def peak_mb(gap_ms):
        video = write_clip(tmp_path / "a.mkv", [0, 40, gap_ms, gap_ms + 40])
        code = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
        code += "from footwise_tools.cli import main; main()"
        command = [sys.executable, "-c", code, "run", video, "--wav", tmp_path / "a.wav"]
        return int(subprocess.check_output(command, text=True).split("VmHWM:")[1].split()[0]) / 1000

    assert peak_mb(300_000) < peak_mb(80) + 50  # five minutes of samples take 115 MB
