# ruff: noqa: E402
import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the training extra is not installed")

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.projection import positions_of
from footwise.records import SceneKind
from footwise.vision.network import cell_plane
from footwise_tools.training.network.targets import TrainingTarget
from footwise_tools.training.network.up_head import UpHead, extent_of, rays_of
from footwise_tools.training.network.verticals import down_from_verticals
from footwise_tools.training.network.views import random_view

CAMERA = Camera.from_hfov(512, 288, 70)


def dips(camera, down):
    pixels = np.indices((camera.height_px, camera.width_px))[::-1].reshape(2, -1).T
    return (camera.to_plane(pixels) @ down[:2] + down[2]).reshape(camera.height_px, -1)


@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(0, 0), (-12, 5)])
def test_a_view_moves_the_picture_its_classes_and_its_up_together(pitch_deg, roll_deg):
    down = Pose(0, 0, 0, 0, pitch_deg, roll_deg).camera_to_world()[1]
    is_ground = dips(CAMERA, down) > 0
    kinds = np.zeros((72, 128, len(SceneKind)), np.uint8)
    kinds[..., SceneKind.FOOTWAY] = 255 * is_ground[2::4, 2::4]
    target = TrainingTarget(cv2.merge([255 * is_ground.view(np.uint8)] * 3), CAMERA, kinds, None, down, True)
    rng = np.random.default_rng(0)
    views = [random_view(target, rng) for _ in range(300)]
    for view in views:
        shown = view.picture[..., 0] > 0.5
        assert np.mean(shown == (dips(view.camera, view.pose.camera_to_world()[1]) > 0)) > 0.97
        assert np.mean(shown[2::4, 2::4] == (view.kinds[..., SceneKind.FOOTWAY] > 0.5)) > 0.9
    pitches, rolls = np.array([(view.pose.pitch_deg, abs(view.pose.roll_deg)) for view in views]).T
    assert (
        pitches.min() < -35
        and pitches.max() > 10
        and rolls.max() > 150
        and ((rolls > 25) & (rolls < 40)).any()
    )


def posts(pose):
    picture, rng = np.full((288, 512, 3), 200, np.uint8), np.random.default_rng(0)
    for x_m, z_m in rng.uniform((-3, 3), (3, 6), (14, 2)):
        ends = positions_of([(x_m, 0, z_m), (x_m, -2.5, z_m)], CAMERA, pose) * (512, 288) - 0.5
        cv2.line(picture, *(16 * ends).round().astype(int).tolist(), (30, 30, 30), 3, cv2.LINE_AA, 4)
    return picture


@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(0, 0), (-25, 3), (10, -6)])
def test_upright_edges_give_the_pitch_and_roll(pitch_deg, roll_deg):
    found = Pose.hanging(down_from_verticals(posts(Pose(0, 0, 1.6, 0, pitch_deg, roll_deg)), CAMERA))
    assert (found.pitch_deg, found.roll_deg) == pytest.approx((pitch_deg, roll_deg), abs=1)


def test_a_picture_with_no_uprights_gives_none():
    grain = cv2.blur(np.random.default_rng(0).integers(0, 256, (288, 512, 3), np.uint8), (3, 3))
    assert down_from_verticals(grain, CAMERA) is None and down_from_verticals(0 * grain, CAMERA) is None


@pytest.mark.parametrize(("pitch_deg", "roll_deg"), [(-45, 0), (10, 30), (-20, -25)])
def test_true_guesses_in_each_cell_join_into_the_true_up(pitch_deg, roll_deg):
    head, plane = (
        UpHead(1).requires_grad_(False),
        torch.from_numpy(cell_plane(Camera.from_hfov(240, 320, 60))),
    )
    down = torch.tensor(Pose(0, 0, 0, 0, pitch_deg, roll_deg).camera_to_world()[1]).float()[
        None, :, None, None
    ]
    level = torch.tensor([0.0, 1, 0])[None, :, None, None]  # the first guess, once its layer is silenced
    head.summary.weight.zero_(), head.summary.bias.zero_()
    head.summary.bias[4] = 30  # upright
    plumbs = torch.nn.functional.normalize((down[:, :2] - plane * down[:, 2:]) / extent_of(plane))
    guesses = [
        8 * (rays_of(plane) * (down - level)).sum(1, keepdim=True),
        4 * (plumbs - level[:, :2]),
        0 * plane,
    ]
    head.guesses.register_forward_hook(lambda *_: torch.cat(guesses, 1))
    assert head(torch.zeros(1, 1, 10, 16), torch.zeros(1, 5, 10, 16), plane).down[
        0
    ] @ down.flatten() > np.cos(np.radians(5))
