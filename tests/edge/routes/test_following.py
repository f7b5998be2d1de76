from dataclasses import replace
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
import pytest

from footwise.core import Core
from footwise.cues import Cue, CueKind
from footwise.errors import RouteError
from footwise.pose import wrap_deg
from footwise.records import Frame, SceneClass
from footwise.resize import to_working_size
from footwise.routes import announcer, loading
from footwise.routes.announcer import Announcer
from footwise.routes.file import RouteNote, TaughtRoute
from footwise.routes.landmarks import Landmarks, picture_of, prepare_route
from footwise.routes.navigator import Navigator
from footwise.routes.shape import RouteShape
from footwise.routes.store import RouteStore
from footwise.routes.teacher import RouteTeacher
from footwise.vision.model import load_model
from footwise_tools.simulator.leading.walk import FPS
from footwise_tools.trying.route.teaching import teach_frames
from tests.rig import town


def follow(pictures, fps=FPS, landmarks=None):
    core, landmarks = Core(town.CAMERA, model=town.model()), landmarks or town.landmarks()
    return [core.step(Frame(picture, index / fps, route=landmarks)) for index, picture in enumerate(pictures)]


def taught_pictures(seed=1):
    return [moment.picture for moment in town.guided(seed)[1]]


def words_of(results):
    return [words for result in results for words in result.progress.words]


def with_notes(*notes, is_whole=True):
    route = replace(town.route(), notes=tuple(RouteNote(*note) for note in notes), is_whole=is_whole)
    return Landmarks(route, town.model(), town.CAMERA, town.landmarks().encoded)


def test_teaching_finds_the_corner_and_the_length():
    shape, true_deg = RouteShape(town.route().views), town.town().bearing_deg(town.LENGTH_M)
    assert [turn.angle_deg for turn in shape.turns] == [pytest.approx(true_deg, abs=12)]
    assert shape.length_m == pytest.approx(town.LENGTH_M, rel=0.25)


@pytest.mark.parametrize("lens_deg", [66, 102])
def test_a_veering_walker_is_led_round_the_corner_to_the_end_through_either_lens(lens_deg):
    walk, moments = town.repeated(lens_deg)
    said = words_of(moment.result for moment in moments)
    side = "right" if town.town().bearing_deg(town.LENGTH_M) > 0 else "left"
    assert walk.has_arrived and said.count(f"Turn {side} ahead.") == 1 and said[-1] == announcer.ARRIVED
    assert np.median([abs(moment.right_m) for moment in moments]) < 0.5


def test_the_goal_stays_put_in_the_world_as_the_head_turns():
    moments = town.guided()[1]
    straight = [
        pair for pair in zip(moments, follow(taught_pictures()), strict=True) if 3 < pair[0].along_m < 8
    ]
    goals_deg = [wrap_deg(result.progress.goal_deg + moment.pose.yaw_deg) for moment, result in straight]
    assert np.ptp([moment.pose.yaw_deg for moment, _ in straight]) > 4 and np.max(np.abs(goals_deg)) < 5


def test_a_lost_route_says_so_gives_no_goal_and_is_found_again():
    pictures = taught_pictures()
    rng, lost = np.random.default_rng(0), range(60, 150)
    clutter = cv2.resize(
        rng.integers(40, 220, (13, 40, 3), np.uint8), (640, 208), interpolation=cv2.INTER_CUBIC
    )
    for index in lost:
        pictures[index] = np.ascontiguousarray(clutter[:, index : index + 368])
    results = follow(pictures)
    assert [words for words in words_of(results) if "Turn" not in words] == [
        announcer.BEGUN,
        announcer.LOST,
        announcer.FOUND,
        announcer.ARRIVED,
    ]
    for result in results[lost[-20] : lost[-1]]:
        assert (result.progress.goal_deg, result.progress.route_s) == (None, None)
        assert result.cue.kind is not CueKind.NONE


def test_pictures_a_second_apart_are_placed_but_not_in_reverse():
    pictures = taught_pictures()[:: round(FPS)]
    placed_s = np.array([result.progress.route_s for result in follow(pictures, 1)], float)
    assert np.mean(np.abs(placed_s - np.arange(len(pictures))) < 2) > 0.8
    backwards = follow(pictures[::-1], 1)
    assert np.mean([result.progress.route_s is not None for result in backwards]) < 0.2
    assert announcer.ARRIVED not in words_of(backwards)


def test_a_note_comes_three_seconds_early_and_once_however_the_place_wavers():
    landmarks = with_notes((8.0, "Kerb down"), (2.0, "Gate"))
    voice, at_m, heard = Announcer(landmarks), landmarks.shape.place_m(8.0), []
    there_and_back = np.concatenate([np.arange(0, at_m + 2, 0.1)] * 3)
    for step, (along_m, is_lost) in enumerate(zip(there_and_back, cycle([False] * 9 + [True]))):
        heard += [(one.words, along_m) for one in voice.say(step / 10, None if is_lost else along_m, 1.0)]
    assert [along_m for words, along_m in heard if words == "Kerb down"] == [
        pytest.approx(at_m - 3, abs=0.25)
    ]
    assert [words for words, _ in heard].count("Gate") == 1


def test_a_note_that_was_passed_while_lost_is_not_spoken_late():
    landmarks = with_notes((2.0, "Door on your left"))
    said = Announcer(landmarks).say(0, landmarks.shape.place_m(2.0) + 3, 1.0)
    assert "Door on your left" not in [one.words for one in said]


def test_the_end_of_a_cut_recording_is_not_called_arriving():
    landmarks = with_notes(is_whole=False)
    assert Announcer(landmarks).say(0, landmarks.shape.length_m, 1.0)[-1].words == announcer.CUT_SHORT


def test_words_wait_until_a_stop_has_been_heard():
    landmarks, heard = with_notes((6.0, "Gate")), {}
    core, navigators = Core(town.CAMERA, model=town.model()), {False: Navigator(), True: Navigator()}
    for index, picture in enumerate(taught_pictures()[:90]):
        frame = Frame(picture, index / FPS)
        motion = core.step(frame).motion
        for stops, navigator in navigators.items():  # the stop begins on the very frame that the note is due
            navigator.step(replace(frame, route=landmarks), motion, core.sighting)
            cue = Cue(CueKind.STOP if stops and False in heard else CueKind.NEUTRAL, frame.t_s)
            if "Gate" in navigator.progress(cue, motion).words:
                heard[stops] = frame.t_s
    assert heard[True] - heard[False] == pytest.approx(1.0, abs=0.1)


def test_whatever_the_network_takes_for_a_person_is_blurred_in_the_file():
    core = Core(town.CAMERA, model=town.model())
    noise = np.random.default_rng(0).integers(0, 256, (208, 368, 3), np.uint8)
    motion = core.step(Frame(taught_pictures()[0], 0.0)).motion
    classes = np.zeros_like(core.sighting.scene.classes)
    classes[SceneClass.PERSON, 10:30, 5:15] = 1
    seen = replace(core.sighting, picture=noise, scene=replace(core.sighting.scene, classes=classes))
    kept = picture_of(RouteTeacher().add(motion, seen), "")
    assert kept[40:120, 20:60].std() < 5 < 20 < kept[40:120, 150:].std()


def test_an_installed_route_keeps_its_features_until_they_are_damaged(tmp_path, monkeypatch):
    store, encodings, encode = RouteStore(tmp_path), [], loading.encode_route
    monkeypatch.setattr(loading, "encode_route", lambda *given: encodings.append(1) or encode(*given))
    path = store.install(town.route())
    loads = [loading.load_route(path, town.CAMERA, town.model(), store) for _ in range(2)]
    assert len(encodings) == 1
    store.feature_paths(path)[0].write_bytes(b"PK\3\4 damaged")
    loads.append(loading.load_route(path, town.CAMERA, town.model(), store))
    for loaded in loads:
        assert all(map(np.array_equal, loaded.encoded, town.landmarks().encoded))


def test_a_model_that_cannot_recognise_places_is_refused():
    with pytest.raises(RouteError, match="too old"):
        prepare_route(
            town.route(), load_model(Path(__file__).parents[2] / "fixtures/format-1/model.onnx"), town.CAMERA
        )


def test_a_real_walk_by_day_is_recognised_by_night(real_data):
    def frames(name):
        for index in range(40):
            path = real_data / f"routes/gardens-point/{name}/{index:05}.jpg"
            yield Frame(to_working_size(cv2.imread(str(path))), float(index))

    route = TaughtRoute("", teach_frames(frames("day-right"), town.CAMERA, town.model()))
    results = follow(
        (frame.picture for frame in frames("night-right")), 1, prepare_route(route, town.model(), town.CAMERA)
    )
    errors = np.array([result.progress.route_s for result in results], float) - np.arange(40)
    assert np.mean(np.abs(errors) <= 2.5) > 0.7 and not np.any(np.abs(errors) > 5)


def test_a_walker_who_is_astray_with_no_steer_is_told_the_way_but_not_nagged():
    voice = Announcer(town.landmarks())
    offs_deg = [5] * 10 + [-70] * 10 + [None] + [-70] * 80
    said = [
        (step, one.words) for step, deg in enumerate(offs_deg) for one in voice.point_back(step / 10, deg)
    ]
    assert said == [(35, "The route is to your left.")]
