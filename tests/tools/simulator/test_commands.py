import json
from functools import partial

import av
import cv2
import numpy as np
import pytest

from footwise_tools.simulator import batch, demo
from footwise_tools.simulator.courses import Course

QUICK = ("--guide", "unaided", "--guide", "perfect", "--fps", 10, "--kind", "fork")


def test_simulate_writes_the_same_results_with_one_job_or_two(footwise, tmp_path):
    for jobs in (1, 2):
        result = footwise("simulate", *QUICK, "--seeds", 2, "--jobs", jobs, "--out", tmp_path / str(jobs))
        assert result.exit_code == 0 and "perfect 2 of 2" in result.output
    out = tmp_path / "1"
    assert (out / "summary.json").read_text() == (tmp_path / "2" / "summary.json").read_text()
    assert (
        json.loads((out / "summary.json").read_text())["scores"]["goal"]["figures"]["perfect"]["value"] == 1
    )
    assert len(list((out / "walks").iterdir())) == 4
    assert all(cv2.imread(str(out / name)).std() > 10 for name in ("sheet-1.png", "plots/fork-1.png"))


def test_seeds_may_begin_anywhere(footwise, tmp_path):
    assert footwise("simulate", *QUICK, "--seeds", 2, "--first-seed", 7, "--out", tmp_path).exit_code == 0
    assert {plot.stem for plot in (tmp_path / "plots").iterdir()} == {"fork-7", "fork-8"}


def test_an_interrupted_run_keeps_its_walks_and_resumes_only_under_the_same_options(
    footwise, tmp_path, monkeypatch
):
    walked, real_walk, interrupt_at = [], batch.SimulatedWalk, [3]

    def counted(*args):
        walked.append(args)
        if len(walked) in interrupt_at:
            raise KeyboardInterrupt
        return real_walk(*args)

    monkeypatch.setattr(batch, "SimulatedWalk", counted)
    run = partial(footwise, "simulate", *QUICK, "--seeds", 2, "--jobs", 1, "--out", tmp_path, "--resume")
    result = run()
    assert result.exit_code != 0 and "--resume" in result.output
    assert sorted(path.name for path in (tmp_path / "walks").iterdir()) == [
        "fork-0-perfect.json",
        "fork-0-unaided.json",
    ]
    assert run().exit_code == 0 and len(walked) == 3 + 2
    (tmp_path / "walks" / "fork-0-perfect.json").write_text("{")
    assert run("--force").exit_code == 0 and len(walked) == 5 + 1
    assert run("--lens", 102).exit_code == 0 and len(walked) == 6 + 4
    assert run("--lens", 102, "--as-told", "--light", "dusk").exit_code == 0 and len(walked) == 10 + 4
    wearing = json.loads((tmp_path / "walks" / "fork-0-perfect.json").read_text())["wearing"]
    assert (wearing["focal_ratio"], wearing["light"]) == (1, "dusk")


def test_an_aided_walk_on_photos_leaves_a_trace_and_a_video(footwise, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "Course", partial(Course, length_m=2.0))
    (tmp_path / "photos").mkdir()
    cv2.imwrite(
        str(tmp_path / "photos" / "a.png"), np.random.default_rng(0).integers(60, 200, (90, 70, 3), np.uint8)
    )
    options = ("--kind", "straight", "--guide", "aided", "--fps", 10, "--photos", tmp_path / "photos")
    assert footwise("simulate", *options, "--trace", "--video", "--out", tmp_path).exit_code == 0
    lines = [
        json.loads(line) for line in (tmp_path / "walks" / "straight-0-aided.jsonl").read_text().splitlines()
    ]
    assert lines[-1]["truth"]["along_m"] > 1 and lines[-1]["aid"]["t"] == pytest.approx(
        lines[-1]["truth"]["t_s"]
    )
    with av.open(tmp_path / "walks" / "straight-0-aided.mp4") as movie:
        assert movie.streams.video[0].frames == len(lines)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--kind", "moon"), "straight"),
        (("--fps", "nan"), "--fps"),
        (("--seeds", 0), "--seeds"),
        (("--seed", 1, "--seeds", 2), "not both"),
        (("--guide", "perfect", "--video"), "--guide aided"),
        (("--model", "absent.onnx"), "absent.onnx"),
        (("--config", "absent.toml"), "absent.toml"),
        (("--photos", "absent"), "absent"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(footwise, tmp_path, options, words):
    result = footwise("simulate", *options, "--out", tmp_path / "out")
    assert result.exit_code != 0 and words in result.output and len(result.output.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_the_demo_says_where_its_video_is_and_the_video_has_stereo_sound(footwise, tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "LENGTH_M", 9.0)
    monkeypatch.chdir(tmp_path)
    result = footwise("demo")
    video = (tmp_path / "footwise-demo" / "demo.mp4").resolve()
    assert result.exit_code == 0 and str(video) in result.output
    with av.open(video) as movie:
        assert movie.streams.video[0].frames > 60
        sound = np.hstack([frame.to_ndarray() for frame in movie.decode(audio=0)])
    assert len(sound) == 2 and abs(sound).max() > 0.005
