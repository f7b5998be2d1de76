import math
from contextlib import closing

import pytest

from footwise.camera import Camera
from footwise.device.controls.choices import ChoiceStore
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.fieldlog.schema import CoreStart, Step
from footwise.pose import Pose
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import Renderer
from tests.rig.sound_server import IS_INSTALLED, SKIP_REASON, wait_for
from tests.rig.wearable import Wearable

NOMINAL, TRUE = (Camera.from_hfov(368, 208, hfov_deg) for hfov_deg in (66, 54))


def saved_lens(folder):
    with closing(ChoiceStore(folder)) as store:
        return store.choices.lens


def test_a_learned_lens_holds_only_for_the_camera_that_it_was_learned_on():
    lens, other = LearnedLens.between(NOMINAL, TRUE), Camera.from_hfov(368, 208, 102)
    applied = lens.applied_to(NOMINAL)
    assert (applied.hfov_deg, applied.vfov_deg) == pytest.approx((TRUE.hfov_deg, TRUE.vfov_deg), abs=0.05)
    assert lens.applied_to(other) == other


def test_a_lens_far_from_the_nominal_one_is_used_only_once_two_walks_agree():
    half, wide = (LearnedLens.between(NOMINAL, Camera.from_hfov(368, 208, hfov_deg)) for hfov_deg in (33, 90))
    assert half.applied_to(NOMINAL) == wide.checked_against(half).applied_to(NOMINAL) == NOMINAL
    assert wide.checked_against(wide).applied_to(NOMINAL).hfov_deg == pytest.approx(90, abs=0.1)


@pytest.mark.parametrize(("hfov_deg", "ratio"), [(10, 2.0), (150, 0.5)])
def test_a_wild_focal_length_is_held_to_what_can_be_read_back(tmp_path, hfov_deg, ratio):
    with closing(ChoiceStore(tmp_path)) as store:
        store.change(lens=LearnedLens.between(NOMINAL, Camera.from_hfov(368, 208, hfov_deg)))
    assert saved_lens(tmp_path).focal_ratio == ratio


@pytest.mark.realtime
@pytest.mark.skipif(not IS_INSTALLED, reason=SKIP_REASON)
def test_the_next_walk_starts_from_what_head_turns_showed_and_replays_exactly(tmp_path, footwise):
    renderer, state = Renderer(Course("cobbles"), TRUE), tmp_path / "state"
    swing = [Pose(0, 5, 1.6, 20 * math.sin(math.tau * frame / 60), -15) for frame in range(60)]
    pictures = [renderer.render(pose, frame / 30) for frame, pose in enumerate(swing)]
    with Wearable(tmp_path, cue=None, pictures=pictures, log={"pictures": "walk"}) as aid:
        aid.start()
        lens = wait_for(lambda: saved_lens(state), 40.0)
        aid.stop_unit()
        first_count = len(aid.records(Step))
        aid.start()
        wait_for(lambda: len(aid.records(Step)) > first_count + 60, 40.0)
        aid.stop_unit()
        first, *_, last = (start.camera.fx_px for start in aid.records(CoreStart))
    assert first == pytest.approx(NOMINAL.fx_px)
    assert last == pytest.approx(NOMINAL.fx_px * lens.focal_ratio)
    assert last == pytest.approx(TRUE.fx_px, rel=0.08)
    result = footwise("replay", state / "logs", "--check")
    assert result.exit_code == 0 and result.output.count("The same cues in all") == 2, result.output
