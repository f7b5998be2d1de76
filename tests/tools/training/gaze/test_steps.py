"""The papers' steps, one at a time."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.errors import DataError
from footwise.vision.model import load_model
from footwise_tools.common.movie import MovieWriter
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export.model_file import network_of
from footwise_tools.training.gaze.dataset.corpus import CorpusOptions, read_corpus
from footwise_tools.training.gaze.dataset.head_motion import foci_of_expansion
from footwise_tools.training.gaze.dataset.looks import Look, LookLabels, angles_deg
from footwise_tools.training.gaze.dataset.scan import WINDOW_S
from footwise_tools.training.gaze.evaluation.findings import estimates, outliers
from footwise_tools.training.gaze.evaluation.folds import SCHEMES, make_folds
from footwise_tools.training.gaze.learning import selection
from footwise_tools.training.gaze.learning.device_method import DeviceMethod
from footwise_tools.training.gaze.learning.egomotion import Egomotion, translation_map
from footwise_tools.training.gaze.learning.extraction import extract
from footwise_tools.training.gaze.learning.method import CENTRE_RADIUS_RAD
from footwise_tools.training.gaze.learning.sampling import NegativePool, examples_for, majority
from footwise_tools.training.recordings.discovery import find_sources
from footwise_tools.training.recordings.manifest import ManifestEntry
from tests.tools.training.gaze import walker

CAMERA = Camera.from_hfov(160, 128, 35.4)  # the device's pixels per degree
FPS, PAN_PX = 20, 8  # a turn of 36 degrees a second


def look_at(x, y, recording="a", t_s=0.0, terrain="", gait="walk", participant=None, **more):
    gaze, labels = np.array([[x, y]]), LookLabels(recording, participant or recording, terrain, gait)
    return Look(labels, t_s, walker.DEVICE, Path(), gaze, gaze, np.ones(1), **more)


@pytest.fixture(scope="module")
def pan(tmp_path_factory):
    """Reads a turning head's video, in which frames 10 and 11 are blurred, with the gaze that is given."""
    folder = tmp_path_factory.mktemp("pan")
    wall = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (128, 400, 3), np.uint8), (0, 0), 1.5)
    wall = cv2.normalize(wall, None, 0, 255, cv2.NORM_MINMAX)
    with MovieWriter(folder / "pan.mp4", FPS) as movie:
        for frame in range(16):
            picture = wall[:, PAN_PX * frame :][:, :160]
            movie.add(cv2.GaussianBlur(picture, (0, 0), 1.5) if frame in (10, 11) else picture, frame / FPS)

    def read(step_px, gait="walk"):
        rows = "".join(f"{frame / FPS},{145 + step_px * frame},60\n" for frame in range(16))
        (folder / "pan.csv").write_text("time,x,y\n" + rows)
        (source,) = find_sources(
            [folder / "pan.mp4"], defaults=ManifestEntry(gait=gait, hfov_deg=CAMERA.hfov_deg)
        )
        return read_corpus([source], CorpusOptions(), TaskCache.open(folder, 1))

    return read


def test_an_eye_that_holds_a_spot_while_the_head_turns_is_a_fixation(pan):
    looks = pan(-PAN_PX).looks
    assert len(looks) == 7
    middle = looks[3]
    assert len(middle.trail) >= 14
    assert angles_deg(middle.trail, middle.gaze).max() < 0.3
    assert middle.trail_scores.max() == 1
    assert middle.trail_scores[[0, -1]] == pytest.approx(
        1 - np.abs(np.array([0.05, 0.75]) - middle.t_s) / (2 * WINDOW_S)
    )
    assert middle.rates_dps == pytest.approx((36, 0), abs=4)


def test_an_eye_that_turns_with_the_head_is_not(pan):
    with pytest.raises(DataError, match="in a saccade"):
        pan(0)


def test_running_allows_a_faster_eye_than_walking(pan):
    assert len(pan(-2.3, "run").looks) >= 6
    with pytest.raises(DataError, match="in a saccade"):
        pan(-2.3)


def test_blurred_frames_are_dropped(pan):
    corpus = pan(-PAN_PX)
    assert corpus.counts["recording 1"]["blurred"] == 1
    assert not [look for look in corpus.looks if 0.49 < look.t_s < 0.56]


def test_the_temporal_variants_add_points_or_average_features(pan, tmp_path):
    looks, cache = pan(-PAN_PX).looks, TaskCache.open(tmp_path, 1)
    plain, points, averaged = (
        next(extract(DeviceMethod.beside(network_of(load_model())), looks, [looks], way, 0, cache))
        for way in ("off", "points", "features")
    )
    assert points.fixated.sum() == 6 * plain.fixated.sum()
    wobble = [samples.features[0][samples.fixated].std(axis=0) for samples in (plain, averaged)]
    assert np.median(wobble[1][wobble[0] > 0] / wobble[0][wobble[0] > 0]) < 0.8


def test_the_foci_of_expansion_lie_where_the_walker_goes():
    walk = walker.Walk(1, 0.4)
    greys = [cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) for _, picture in walk.pictures(walker.DEVICE)]
    (_, first), (_, last) = walk.poses[-4], walk.poses[-1]
    travel = (last.position_m() - first.position_m()) @ last.camera_to_world()
    foci = foci_of_expansion(greys[-5:], walker.DEVICE)
    assert (
        np.median(angles_deg(foci, travel[:2] / travel[2]))
        < 6
        < angles_deg(np.zeros(2), travel[:2] / travel[2])
    )
    assert not len(foci_of_expansion([greys[0]] * 3, walker.DEVICE))


def test_the_translation_map_peaks_at_the_foci_and_is_flat_without_them():
    density = translation_map((24, 32), look_at(0, 0, foci=walker.DEVICE.to_plane([[245, 55]])), 5)
    assert np.unravel_index(density.argmax(), density.shape) == (5, 24)
    assert not np.ptp(translation_map((24, 32), look_at(0, 0), 5))


def test_gains_and_widths_are_recovered_through_saturation():
    rng = np.random.default_rng(0)
    rates = rng.normal(0, 90, (500, 2))
    angles = np.clip(rates / 100, -1, 1) * (20, 6) + rng.normal(0, (4, 3), (500, 2))
    looks = [
        look_at(*np.tan(np.radians([right, -up])), rates_dps=tuple(rate))
        for (right, up), rate in zip(angles, rates, strict=True)
    ]
    gains = Egomotion.fit(looks).gains
    assert (gains.yaw_deg, gains.pitch_deg, gains.width_deg, gains.height_deg) == pytest.approx(
        (20, 6, 4, 3), abs=0.6
    )
    assert Egomotion.fit(looks[:10]) is None


def test_glances_away_from_the_path_are_outliers():
    rng = np.random.default_rng(0)
    kept = majority(np.vstack([rng.normal((0, 0.2), 0.05, (450, 2)), rng.normal((0, -0.4), 0.08, (50, 2))]))
    assert kept.mean() == pytest.approx(0.8, abs=0.01)
    assert not kept[450:].any()


def test_negatives_come_from_other_recordings_of_the_terrain_and_gait_and_avoid_the_trail():
    kin = [look_at(x, 0.1, "b", terrain="rocks") for x in np.linspace(-0.1, 0.1, 40)]
    others = [look_at(0, -0.1, "c", terrain="flat"), look_at(0, -0.2, "d", terrain="rocks", gait="run")] * 40
    trail = np.column_stack([np.linspace(-0.1, 0, 20), np.full(20, 0.1)])
    own = replace(look_at(0, 0.3, terrain="rocks"), trail=trail)
    pool = NegativePool([*kin, *others, *[own] * 40])
    negatives = np.vstack([examples_for(own, pool, seed).plane[1:] for seed in range(10)])
    assert (negatives[:, 1] == 0.1).all()
    assert negatives[:, 0].min() > CENTRE_RADIUS_RAD


def test_someone_who_stares_at_one_spot_still_gives_negatives():
    looks = [look_at(0, 0)] * 20
    assert (~examples_for(looks[0], NegativePool(looks), 0).fixated).sum() == 4


@pytest.mark.parametrize("selector", selection.SELECTORS.values())
def test_selection_finds_the_features_that_matter(selector):
    features = np.random.default_rng(0).random((1500, 25), np.float32)
    assert selector(features, 2 * features[:, 17] - features[:, 4] > 0.5, 2).tolist() == [17, 4]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_no_fold_tests_on_what_it_trained_on_or_next_to_it(scheme):
    looks = [
        look_at(0, 0, name, step / 10, participant=name[0])
        for name in ("a1", "a2", "b1")
        for step in range(60)
    ]
    folds = make_folds(looks, scheme)
    assert len(folds) == {"participant": 2, "recording": 3, "within": 4, "single": 3, "fifth": 1}[scheme]
    for fold in folds:
        gaps_s = [abs(a.t_s - b.t_s) for a in fold.train for b in fold.test if a.labels == b.labels]
        assert min(gaps_s, default=np.inf) >= WINDOW_S
        shared = {a.labels.participant for a in fold.train} & {b.labels.participant for b in fold.test}
        assert not (scheme == "participant" and shared)


def test_intervals_resample_recordings_and_not_their_frames():
    means = np.random.default_rng(0).normal(0, 1, 30)
    trials = [(look_at(0, 0, str(index)), None) for index in range(30) for _ in range(20)]
    (estimate,) = estimates(trials, means.repeat(20)[:, None])
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * means.std() / np.sqrt(30), rel=0.1)


def test_a_recording_far_below_the_others_is_flagged():
    assert outliers({"a": 0.71, "b": 0.68, "c": 0.5, "d": 0.7, "e": 0.73}) == ["c"]
    assert outliers({"a": 0.71, "b": 0.68, "c": 0.7, "d": 0.7}) == []


def test_an_interrupted_run_resumes_and_a_lost_file_is_made_again(tmp_path):
    done, cache = [], TaskCache.open(tmp_path, 1)

    def work(task, folder):
        if task == 2 and 2 not in done:
            done.append(task)
            raise KeyboardInterrupt
        done.append(task)
        (folder / f"{task}.png").touch()
        return task + 10

    with pytest.raises(KeyboardInterrupt):
        list(cache.map("", work, range(4)))
    next(tmp_path.rglob("0.png")).unlink()
    assert list(cache.map("", work, range(4))) == [10, 11, 12, 13]
    assert done == [0, 1, 2, 0, 2, 3]
