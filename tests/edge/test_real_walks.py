import numpy as np
import pytest

from footwise import CueKind, Reason, open_source
from tests.edge.motion.footage import guided

# Model-labelled from the frames of kerb-and-pole.mp4, where the road lies to the left of the kerb.
KERB_DEG = -3.0


def results_of(clip, side=1, first=0):
    with open_source(clip) as source:
        frames = [(frame.t_s, frame.picture[:, ::side].copy()) for frame in source]
        return guided(frames[first:], source.camera)


def share(results, *kinds):
    return np.mean([result.cue.kind in kinds for result in results if result.t_s > 1.5])


@pytest.mark.parametrize("side", [1, -1])
def test_beside_a_real_kerb_nothing_points_at_the_road_and_the_pole_is_announced(real_data, side):
    results = results_of(real_data / "walks" / "kerb-and-pole.mp4", side)
    ways_deg = [r.cue.direction_deg for r in results if r.cue.kind in (CueKind.STEER, CueKind.STOP)]
    assert all(side * way_deg > KERB_DEG for way_deg in ways_deg if way_deg is not None)
    warnings = [r.cue for r in results if r.t_s < 2.5 and r.cue.kind in (CueKind.NOTICE, CueKind.STOP)]
    assert {cue.reason for cue in warnings} & {Reason.OBSTACLE, Reason.PASSING}


@pytest.mark.parametrize("clip", ["amman-citadel-path", "minsk-wide-pavement", "chefchaouen-lane"])
def test_a_clear_real_street_is_on_course(real_data, clip):
    results = results_of(real_data / "streets" / "learn" / f"{clip}.mp4")
    # The first ground in view is about 4 m off, and nothing is said of the course until it is reached.
    proven = [result for result in results if result.t_s > 4 or result.cue.reason is not Reason.UNSEEN]
    assert share(proven, CueKind.NONE) > 0.8


def test_a_real_office_raises_no_drop_alarm_and_is_mostly_guided(real_data):
    results = results_of(real_data / "walks" / "office.mp4")
    assert Reason.DROP not in {result.cue.reason for result in results}
    assert share(results, CueKind.NONE, CueKind.STEER) > 0.5


@pytest.mark.parametrize("side", [1, -1])
def test_travel_to_one_side_of_the_view_is_not_taken_for_travel_to_the_other(real_data, side):
    results = results_of(real_data / "streets" / "learn" / "kuwait-cafe-pavement.mp4", side)
    headings_deg = [side * result.motion.heading_deg for result in results if result.t_s > 1.5]
    # The camera faces the cafes, and the pavement runs off to the right.
    assert 25 < np.median(headings_deg) < 60


@pytest.mark.parametrize(
    ("clip", "side", "first"), [("almaty-night-pavement", 1, 26), ("minsk-cafe-pavement", -1, 3)]
)
def test_a_direction_of_travel_that_is_misread_at_the_start_is_put_right(real_data, clip, side, first):
    """The filmer walks within 25 degrees of the view's middle, past something close."""
    results = results_of(real_data / "streets" / "learn" / f"{clip}.mp4", side, first)
    assert np.median([abs(result.motion.heading_deg or 90) for result in results[36:72]]) < 25
