from dataclasses import replace

import numpy as np
import pytest

from footwise import Core, CueKind, Reason, State, open_source

SETTLING_S = 1.0
# Model-labelled from the frames of kerb-and-pole.mp4, where the road lies to the left of the kerb.
KERB_DEG = -3.0
POLE_AT = {2.0: (0.61, 0.8), 2.6: (0.64, 0.8), 3.2: (0.78, 0.8)}


def results_of(clip, mirrored=False):
    with open_source(clip) as source:
        core = Core(source.camera)
        for frame in source:
            yield core.step(replace(frame, picture=np.fliplr(frame.picture).copy()) if mirrored else frame)


def is_guiding_or_warning(result):
    return result.state is State.GUIDING or result.cue.kind in (CueKind.STOP, CueKind.EDGE)


@pytest.mark.parametrize("mirrored", [False, True])
def test_beside_a_real_kerb_nothing_points_at_the_road_and_the_pole_is_announced(real_data, mirrored):
    results = list(results_of(real_data / "walks" / "kerb-and-pole.mp4", mirrored))
    side = -1 if mirrored else 1
    pointed_deg = [deg for r in results for deg in (r.steer_deg, r.cue.direction_deg) if deg is not None]
    assert all(side * deg > KERB_DEG for deg in pointed_deg)
    assert np.mean([is_guiding_or_warning(r) for r in results if r.t_s > SETTLING_S]) >= 0.7
    for t_s, (across, down) in POLE_AT.items():
        result = results[round(t_s * 30)]
        rows, columns = result.scene.path.shape
        assert result.scene.path[int(down * rows), int((0.5 + side * (across - 0.5)) * columns)] < 0.5
        assert (result.cue.kind, result.cue.reason) == (CueKind.STOP, Reason.OBSTACLE)
