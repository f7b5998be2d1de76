import numpy as np
import pytest

from footwise.attention.mentions import BURST, TALK_RULES
from footwise.cues import CueKind, Mode, Reason, Talk
from footwise.records import SceneKind
from tests.edge.guidance.ideal import SPEED_MPS, Stroll, Thing, ending_at, kinds, person, sign, sounded


def notices(results):
    return [(cue.reason, cue.direction_deg > 0) for cue in sounded(results, CueKind.NOTICE)]


@pytest.mark.parametrize(("talk", "x_m"), [(Talk.QUIET, 0.45), (Talk.NORMAL, 0.7), (Talk.CHATTY, 0.7)])
def test_a_row_of_posts_is_mentioned_within_the_budget_and_a_warning_still_follows(talk, x_m):
    posts = [Thing(x_m, z_m) for z_m in range(7, 38, 3)]
    results = Stroll(ending_at(46, SceneKind.STAIRS_UP), posts, talk=talk, has_parallax=False).go(36.5)
    reasons = [cue.reason for cue in sounded(results, CueKind.NOTICE, CueKind.EDGE)]
    assert 1 <= reasons.count(Reason.PASSING) <= BURST + TALK_RULES[talk].per_minute * 31 / 60
    assert reasons[-1] is Reason.RISE


@pytest.mark.parametrize(("talk", "count"), [(Talk.QUIET, 0), (Talk.NORMAL, 0), (Talk.CHATTY, 1)])
def test_only_the_chattiest_level_reaches_a_post_well_to_the_side(talk, count):
    assert notices(Stroll(things=[Thing(1.2, 8)], talk=talk).go(6)) == [(Reason.PASSING, True)] * count


@pytest.mark.parametrize("is_right", [False, True])
def test_of_two_like_things_the_one_of_higher_priority_is_mentioned(is_right):
    priority = np.tile(np.linspace(0.9, 1, 16, dtype=np.float32), (10, 1))[:, :: 1 if is_right else -1]
    results = Stroll(things=[Thing(-0.7, 7), Thing(0.7, 7)], priority=priority).go(4.5)
    assert notices(results)[0] == (Reason.PASSING, is_right)


@pytest.mark.parametrize("head_deg", [-9, 9])
def test_of_two_like_things_the_one_not_looked_at_is_mentioned(head_deg):
    results = Stroll(things=[Thing(-0.7, 7), Thing(0.7, 7)], head_deg=head_deg).go(4.5)
    assert (sounded(results, CueKind.NOTICE)[0].direction_deg + head_deg) * head_deg < 0


def test_someone_who_walks_on_ahead_is_told_of_once():
    results = Stroll(things=[person(0, 3.0, SPEED_MPS)]).go(12)
    assert [reason for reason, _ in notices(results)] == [Reason.PERSON]


def test_something_at_head_height_over_one_shoulder_is_a_warning_at_every_level():
    results = Stroll(things=[sign(8, 0.65)], talk=Talk.QUIET, mode=Mode.HAZARDS).to(6.5)
    assert [reason for reason, _ in notices(results)] == [Reason.HEAD_HEIGHT]


@pytest.mark.parametrize("seed", range(3))
def test_talkativeness_changes_no_stop_steer_or_doubt(seed):
    rng = np.random.default_rng(seed)
    things = [Thing(rng.uniform(-1.5, 1.5), rng.uniform(5, 10), rng.uniform(0.2, 0.8)) for _ in range(5)]
    things.append(Thing(rng.uniform(-0.2, 0.2), 7.5))
    phases = []
    for talk in Talk.QUIET, Talk.CHATTY:
        stroll = Stroll(things=things, seed=seed, talk=talk)
        phases.append([stroll.go(0.1) and stroll.core.guide.decision.phase for _ in range(55)])
    assert phases[0] == phases[1]
    assert len(set(phases[0])) > 1


def test_hazards_only_tells_of_what_walk_mode_steers_round_and_of_nothing_beside():
    things = [Thing(0.1, 9), Thing(0.7, 5.5)]
    assert CueKind.STEER in kinds(Stroll(things=things).to(7.4))
    results = Stroll(things=things, mode=Mode.HAZARDS).to(7.4)
    assert kinds(results) == {CueKind.NEUTRAL, CueKind.NOTICE}
    assert [reason for reason, _ in notices(results)] == [Reason.OBSTACLE]
