import shutil
from types import SimpleNamespace

import pytest

from footwise.fieldlog.cap import DiskCap
from footwise.fieldlog.folder import UNCOLLECTED, create_walk
from footwise.fieldlog.schema import Bookmark, Step
from footwise.settings.log import TrialSettings
from tests.edge.fieldlog.made_up import read_walk, write_walk


def add_walk(folder, *flags):
    walk = create_walk(folder)
    (walk / "0.mcap").write_bytes(bytes(300_000))
    for flag in flags:
        (walk / flag).touch()
    return walk


def test_the_oldest_go_first_marked_ones_last_and_an_uncollected_trial_never(tmp_path):
    trial, marked = add_walk(tmp_path, UNCOLLECTED), add_walk(tmp_path, "0.marked")
    old, new = add_walk(tmp_path), add_walk(tmp_path)
    (tmp_path / "holiday.mcap").write_bytes(bytes(300_000))
    for cap_mb, left in ((1.0, {trial, marked, new}), (0.7, {trial, marked}), (0.4, {trial})):
        DiskCap(tmp_path, cap_mb).make_room(0, None)
        assert {walk for walk in (trial, marked, old, new) if walk.exists()} == left
    with pytest.raises(OSError, match="Uncollected trials"):
        DiskCap(tmp_path, 0.1).make_room(0, None)
    assert (trial / "0.mcap").exists()
    assert (tmp_path / "holiday.mcap").exists()


@pytest.mark.parametrize(("free_bytes", "dropped"), [(400_000, True), (0, False)])
def test_a_low_disk_costs_old_logs_only_when_that_would_cure_it(tmp_path, monkeypatch, free_bytes, dropped):
    marked, plain = add_walk(tmp_path, "0.marked"), add_walk(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10_000_000, free=free_bytes))
    if dropped:
        DiskCap(tmp_path, 100).make_room(0, None)
    else:
        with pytest.raises(OSError, match="disk is full"):
            DiskCap(tmp_path, 100).make_room(0, None)
    assert (marked.exists(), plain.exists()) == (True, not dropped)


def test_a_long_walk_stays_under_the_cap_and_keeps_its_marked_moment(tmp_path):
    write_walk(tmp_path, 200, [Bookmark(30.0)], fps=4, pictures="walk", cap_mb=1)
    assert 0.8e6 < sum(path.stat().st_size for path in tmp_path.rglob("*.mcap")) <= 1e6
    times_s = {step.t_s for step in read_walk(tmp_path, Step)[1]}
    assert {quarter / 4 for quarter in range(80, 141)} | {199.75} <= times_s
    assert not {0, 60} & times_s


def test_a_trial_can_be_dropped_only_once_collected(tmp_path, footwise):
    logs = tmp_path / "logs"
    trial = write_walk(logs, 5, trial=TrialSettings(participant="P1", route="A"))
    write_walk(logs, 100, fps=4, pictures="walk", cap_mb=1)
    assert (trial / "00000.mcap").exists()
    assert "may now drop" in footwise("logs", "collect", trial, "--out", tmp_path / "study").output
    write_walk(logs, 20, fps=4, pictures="walk", cap_mb=1)
    assert not trial.exists()
    assert not read_walk(tmp_path / "study")[0].loss
