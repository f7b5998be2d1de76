import io
from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise.errors import DataError
from footwise.vision.model import load_model
from footwise_tools.route import footage
from footwise_tools.route.footage import read_takes
from footwise_tools.route.inputs import route_films
from footwise_tools.route.moments import Hindrance, follow, held_out, time_s, walking, without_rides
from tests.tools.walks import street


def standing():
    return street.frames(4, speed_mps=0)


def driving():
    return street.frames(4, speed_mps=9)


def along_a_wall():
    rng = np.random.default_rng(0)
    plaster = 170 + 40 * cv2.GaussianBlur(rng.normal(size=(216, 900)), (0, 0), 2)
    wall = cv2.cvtColor(plaster.astype(np.uint8), cv2.COLOR_GRAY2BGR)
    return [(k / street.FPS, wall[:, 6 * k : 6 * k + 384].copy()) for k in range(4 * street.FPS)]


def in_the_dark():
    return [(t_s, picture // 40) for t_s, picture in street.frames(4)]


@pytest.mark.parametrize(
    ("frames", "cause"),
    [
        (standing, "stands still"),
        (driving, "from a car"),
        (along_a_wall, "facing a wall"),
        (in_the_dark, "dark"),
        (lambda: street.frames(4), "film a longer walk"),
    ],
)
def test_film_that_teaches_nothing_says_why(tmp_path, frames, cause):
    takes = read_takes([street.film(tmp_path / "film.mp4", frames())], None, io.BytesIO())
    with pytest.raises(DataError, match=f"teaches nothing.*{cause}"):
        walking(follow(takes, load_model()), "film.mp4")


@pytest.mark.parametrize(("fast_s", "is_ride"), [(1, False), (3.5, True)])
def test_a_car_that_slows_to_a_walking_pace_is_still_a_car(moments, fast_s, is_ride):
    slowing = [replace(one, hindrance=Hindrance.TOO_FAST if one.t_s < fast_s else None) for one in moments]
    assert (without_rides(slowing)[-1].hindrance is Hindrance.TOO_FAST) == is_ride


@pytest.mark.parametrize("laps", [1, 20])
def test_a_fifth_is_held_out_from_all_along_the_route(moments, laps):
    walked = [replace(one, index=at) for at, one in enumerate(walking(moments, "walk") * laps)]
    learned, held = held_out(walked)
    assert sorted(one.index for one in learned + held) == list(range(len(walked)))
    assert time_s(held) / time_s(walked) == pytest.approx(0.2, abs=0.03)
    assert held[0].index * walked[0].duration_s < 41 and held[-1] is walked[-1]


def test_a_log_with_pictures_is_followed_as_its_video_is(footwise, walk_video, moments, tmp_path):
    (tmp_path / "settings.toml").write_text('[log]\npictures = "walk"\n[wearer]\nwidth_m = 0.9\n')
    footwise("run", walk_video, "--config", tmp_path / "settings.toml", "--log", tmp_path / "log")
    (take,) = read_takes(route_films([tmp_path / "log"]), None, io.BytesIO())
    assert take.camera == moments[0].take.camera and take.settings.wearer.width_m == 0.9
    logged = walking(follow([take], load_model()), "log")
    assert time_s(logged) == pytest.approx(time_s(walking(moments, "walk")), abs=1)


def test_a_log_without_pictures_says_how_to_get_them(footwise, tmp_path):
    footwise("run", street.film(tmp_path / "film.mp4", street.frames(0.4)), "--log", tmp_path / "log")
    with pytest.raises(DataError, match='pictures = "walk"'):
        read_takes(route_films([tmp_path / "log"]), None, io.BytesIO())


def test_too_much_film_is_refused_before_it_is_read(walk_video, monkeypatch):
    monkeypatch.setattr(footage, "MAX_FOOTAGE_S", 5)
    with pytest.raises(DataError, match="teach from a part"):
        read_takes([walk_video], None, scratch := io.BytesIO())
    assert not scratch.getvalue()
