"""How a walk's camera truly sits and sees. The aid is told only its settings and the nominal lens."""

import math
from dataclasses import dataclass, replace

from numpy.random import Generator

from footwise.camera import Camera
from footwise.settings.walking import WearerSettings
from footwise_tools.simulator.kinds import Light

HEIGHT_ERROR_SHARE = 0.2
PITCH_ERROR_DEG = 15.0
FOCAL_ERROR_RATIO = 4 / 3  # either way, which makes a lens of 66 degrees one of 52 to 82
LONGEST_READOUT_S = 0.03
DUSK_SHARE = 0.2  # of walks


@dataclass(frozen=True, slots=True)
class Wearing:
    height_m: float
    pitch_deg: float
    focal_ratio: float = 1.0  # the true focal length over the one that the aid is told
    readout_s: float = 0.0  # from the top row's exposure to the bottom row's
    light: Light = Light.DAY

    def true_camera(self, told: Camera) -> Camera:
        return replace(told, fx_px=told.fx_px * self.focal_ratio, fy_px=told.fy_px * self.focal_ratio)


def draw_wearing(
    rng: Generator,
    told: WearerSettings,
    as_told: bool = False,
    light: Light | None = None,
    misfit: float = 1.0,
) -> Wearing:
    """The draws do not depend on the options, so changing one leaves the rest of a walk as it was.

    `misfit` scales the errors in height, pitch and focal length.
    """
    height_error, pitch_error, focal_error = (misfit * rng.uniform(-1, 1, 3)).tolist()
    readout_s = rng.uniform(0, LONGEST_READOUT_S)
    light = light or (Light.DUSK if rng.random() < DUSK_SHARE else Light.DAY)
    if as_told:
        return Wearing(told.camera_height_m, told.camera_pitch_deg, light=light)
    return Wearing(
        round(told.camera_height_m * (1 + HEIGHT_ERROR_SHARE * height_error), 2),
        round(told.camera_pitch_deg + PITCH_ERROR_DEG * pitch_error, 1),
        round(math.pow(FOCAL_ERROR_RATIO, focal_error), 3),
        round(readout_s, 3),
        light,
    )
