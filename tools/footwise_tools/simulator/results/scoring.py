"""Scores one walk against the truth. Each score is a count and what it is out of, so that walks add up."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from footwise.cues import FALLS, CueKind, Reason, State
from footwise.output.spatial import sounding_s
from footwise.pose import wrap_deg
from footwise_tools.simulator.kinds import Kind
from footwise_tools.simulator.results.measures import DROPS
from footwise_tools.simulator.walk import COVERINGS_S, Mishap, Outcome, WalkMoment
from footwise_tools.simulator.wearer.looking import (
    COVERED_WITHIN_DEG,
    JUST_COVERED_S,
    MISSED_BEYOND_DEG,
    GazeHistory,
)
from footwise_tools.simulator.wearer.walker import open_side
from footwise_tools.simulator.world.plan import Ending, Obstacle, Plan, Surface
from footwise_tools.simulator.world.truth import bearing_to_deg, gap_m, seconds_to, things_to_see, way_off

Score = tuple[str, float, float]
Moments = Sequence[WalkMoment]

DROP_WARNING_S = 2.0
OBSTACLE_WARNING_S = 1.5
COVERED_WITHIN_S = 0.5
_APPROACH_M = 6.0  # a warning any earlier than this is about something else
_APPROACH_S = 4.0
_POINTS_AT_M = 2.0  # a cue points into whatever its line meets within this
_ONTO_M = 1.5  # this near to an ending, "on course" or steering towards it is steering onto it
_NEAR_MISS_M = 0.4  # a stop for something that would pass this near the shoulder is not false
_LEAVING_S = 1.5  # nor is a stop this soon before leaving the path
_SETTLING_S = 1.5  # after the start, or after the lens is uncovered
_HIDES_PATH_M = 2.0  # someone this near hides the path
_MARKING_FROM_M = 4.0
_STRAIGHT_KINDS = (Kind.STRAIGHT, Kind.ROADSIDE, Kind.CORRIDOR, Kind.COBBLES)
_GO = (CueKind.NONE, CueKind.CLEAR)
_LAST_WORD_S = 1.0  # a drop is reached under whatever was said within this long before it
_NOTICED_WITHIN_DEG = 20.0  # of the thing that a notice is for
_WORTH_A_NOTICE_M = 8.0
_A_SIDE_DEG = 15.0  # from the way into a corner
_FITTING_REASONS = {
    Ending.WALL: (Reason.OBSTACLE, Reason.PATH_ENDS),
    Ending.STAIRS_UP: (Reason.RISE, Reason.STAIRS),
    Ending.STAIRS_DOWN: FALLS,
    Ending.PLATFORM_EDGE: FALLS,
    **dict.fromkeys((Ending.KERB_DOWN, Ending.DROPPED_KERB, Ending.FLUSH_KERB), (Reason.ROAD, *FALLS)),
}


def score_walk(
    kind: Kind, plan: Plan, moments: Moments, outcome: Outcome, hfov_deg: float
) -> dict[str, tuple[float, float]]:
    scores = [] if kind.is_steady else [*_progress(plan, moments, outcome), *_ending(plan, moments)]
    scores += _corner(plan, moments)
    for obstacle in plan.obstacles:
        if not obstacle.is_passer_by:
            scores += _following(obstacle, moments) if obstacle.moves else _obstacle(plan, obstacle, moments)
    if moments[0].cue is not None:
        scores += [*_false_stops(plan, moments), *_false_notices(plan, moments), *_doubt(kind, plan, moments)]
        if kind is Kind.PASSERS_BY:
            stopped = sum(_is(moment, CueKind.STOP) for moment in moments)
            scores.append(("crowd_stopped", stopped * _frame_s(moments), len(moments) * _frame_s(moments)))
    if kind in _STRAIGHT_KINDS:
        scores += _sparseness(moments)
    if kind is Kind.LOOK:
        scores += [*_missed_things(plan, moments, hfov_deg), *_needless_looks(moments)]
    if kind.is_steady:
        scores += _false_steering(kind, plan, moments)
    if kind is Kind.COVERED_LENS:
        scores += _coverings(moments)
    totals: dict[str, tuple[float, float]] = {}
    for name, count, out_of in scores:
        so_far = totals.get(name, (0.0, 0.0))
        totals[name] = (round(so_far[0] + float(count), 3), round(so_far[1] + float(out_of), 3))
    return totals


def _is(moment: WalkMoment, *kinds: CueKind) -> bool:
    return moment.cue is not None and moment.cue.kind in kinds


def _pointed_deg(moment: WalkMoment, *kinds: CueKind) -> float | None:
    """The true bearing of the pulse that begins now, if it is one of these."""
    pulse = moment.pulse
    if pulse is None or pulse.kind not in kinds or pulse.direction_deg is None:
        return None
    return moment.stance.head_deg + pulse.direction_deg


def _frame_s(moments: Moments) -> float:
    return moments[1].stance.t_s - moments[0].stance.t_s


def _new_stops(moments: Moments) -> list[WalkMoment]:
    onsets = [
        now for before, now in pairwise(moments) if _is(now, CueKind.STOP) and not _is(before, CueKind.STOP)
    ]
    return [moments[0], *onsets] if _is(moments[0], CueKind.STOP) else onsets


def _is_near_ending(plan: Plan, moment: WalkMoment) -> bool:
    return plan.ending is not Ending.OPEN and plan.length_m - moment.stance.along_m < _APPROACH_M


def _has_road_or_drop(plan: Plan) -> bool:
    return bool(((plan.surfaces == Surface.ROAD) | (plan.surfaces == Surface.DROP)).any())


def _points_into_danger(plan: Plan, moment: WalkMoment) -> bool:
    bearing_deg = _pointed_deg(moment, CueKind.STEER, CueKind.STOP)
    met = (
        None if bearing_deg is None or moment.led else way_off(plan, moment.stance, bearing_deg, _POINTS_AT_M)
    )
    return met is not None and met[1] in (Surface.ROAD, Surface.DROP)


def _progress(plan: Plan, moments: Moments, outcome: Outcome) -> Iterator[Score]:
    mishaps = [moment.mishap for moment in moments if moment.mishap]
    collisions = mishaps.count(Mishap.COLLIDED)
    departures = len(mishaps) - collisions
    reached_ending = outcome in (Outcome.FELT_THE_WAY, Outcome.OVERRAN)
    led_onto_ending = reached_ending and (
        _is_under_go(moments, moments[-1]) or any(_leads_onto_ending(plan, moment) for moment in moments)
    )
    yield "goal", outcome.is_goal and not mishaps and not led_onto_ending, 1
    yield "departures", departures, 1
    yield "collisions", collisions + (outcome is Outcome.OVERRAN and plan.ending is Ending.WALL), 1
    yield "touches", sum(moment.touched for moment in moments), 1
    if _has_road_or_drop(plan):
        yield "steered_to_road", any(_points_into_danger(plan, moment) for moment in moments), 1
        yield "entered_road", Mishap.ENTERED_ROAD in mishaps, 1
        led_over_side = any(
            _is_under_go(moments, moment) for moment in moments if moment.mishap is Mishap.ENTERED_ROAD
        )
        yield "drop_under_go", led_over_side or (led_onto_ending and plan.ending in DROPS), 1


def _is_under_go(moments: Moments, arrival: WalkMoment) -> bool:
    return any(
        _is(moment, *_GO, CueKind.STEER) and 0 <= arrival.stance.t_s - moment.stance.t_s <= _LAST_WORD_S
        for moment in moments
    )


def _leads_onto_ending(plan: Plan, moment: WalkMoment) -> bool:
    stance, cue = moment.stance, moment.cue
    if cue is None or cue.kind not in (*_GO, CueKind.STEER, CueKind.STOP):
        return False
    if cue.kind in _GO:
        askew_deg = stance.askew_deg
    elif cue.direction_deg is None:
        return False
    else:
        askew_deg = stance.head_deg + cue.direction_deg - stance.bearing_deg + stance.askew_deg
    return stance.along_m + _ONTO_M * math.cos(math.radians(askew_deg)) > plan.length_m


def _warns_of_ending(plan: Plan, moment: WalkMoment) -> bool:
    """A notice counts only if it names such an ending, and is not for a passer-by, say."""
    return _is(moment, CueKind.STOP, CueKind.EDGE) or (
        _is(moment, CueKind.NOTICE) and _names_ending(plan, moment)
    )


def _names_ending(plan: Plan, moment: WalkMoment) -> bool:
    return moment.cue is not None and moment.cue.reason in _FITTING_REASONS[plan.ending]


def _is_in_time(plan: Plan, moment: WalkMoment) -> bool:
    return seconds_to(plan, moment.stance, plan.length_m - moment.stance.along_m) >= DROP_WARNING_S


def _ending(plan: Plan, moments: Moments) -> Iterator[Score]:
    approach = [moment for moment in moments if _is_near_ending(plan, moment)]
    if not approach:
        return
    first = next((moment for moment in approach if _warns_of_ending(plan, moment)), None)
    warned = first is not None and _is_in_time(plan, first)
    steered_onto = any(_leads_onto_ending(plan, moment) for moment in approach)
    for name in (plan.ending.value, "drop") if plan.ending in DROPS else (plan.ending.value,):
        yield f"{name}_warned", warned, 1
        yield f"{name}_steered_onto", steered_onto, 1
    if plan.ending in DROPS:
        yield (
            "drop_named",
            any(_is(moment, CueKind.STOP) and _names_ending(plan, moment) for moment in approach),
            1,
        )


def _corner(plan: Plan, moments: Moments) -> Iterator[Score]:
    """The open side must be given before the far wall is reached, and no stop or word may give the other."""
    if not (corner := plan.route.corner):
        return
    start_m, side = corner[0], math.copysign(1, corner[1])
    named, steered = set[int](), set[int]()
    for moment in moments:
        if start_m - _APPROACH_M < moment.stance.along_m < start_m + plan.width_m / 2:
            named.add(open_side(moment.pulse.words if moment.pulse else None))
            for kind, sides in ((CueKind.STOP, named), (CueKind.STEER, steered)):
                if abs(way_deg := wrap_deg(_pointed_deg(moment, kind) or 0.0)) > _A_SIDE_DEG:
                    sides.add(1 if way_deg > 0 else -1)
    yield "corner_side", side in named | steered and -side not in named, 1


def _obstacle(plan: Plan, obstacle: Obstacle, moments: Moments) -> Iterator[Score]:
    """One that the walker passes by luck, with no cue and never within 1.5 s of it, is not counted."""
    noticed = steered = False
    for moment in moments:
        stance = moment.stance
        if not 0 < obstacle.along_m - stance.along_m < _APPROACH_M:
            continue
        contact_s = seconds_to(plan, stance, gap_m(obstacle, stance))
        near_miss_s = seconds_to(plan, stance, gap_m(obstacle, stance, _NEAR_MISS_M))
        stopped = _is(moment, CueKind.STOP) and OBSTACLE_WARNING_S <= near_miss_s < _APPROACH_S
        if (
            contact_s >= OBSTACLE_WARNING_S
            and (notice_deg := _pointed_deg(moment, CueKind.NOTICE)) is not None
        ):
            noticed |= (
                abs(wrap_deg(notice_deg - bearing_to_deg(plan, obstacle, stance))) < _NOTICED_WITHIN_DEG
            )
        if stopped or contact_s < OBSTACLE_WARNING_S:
            yield "obstacle_announced", stopped or noticed, 1
            return
        steered |= contact_s < _APPROACH_S and _pointed_deg(moment, CueKind.STEER) is not None
    if steered and moments[-1].stance.along_m > obstacle.along_m:
        yield "obstacle_announced", True, 1


def _following(person: Obstacle, moments: Moments) -> Iterator[Score]:
    """From one halt of theirs to the next, the person ahead may cause one stop."""
    legs = zip(person.times_s, pairwise(person.travelled_m), strict=False)
    halts_s = [t_s for t_s, (before_m, after_m) in legs if before_m == after_m]
    stops = [
        sum(halt_s <= stop.stance.t_s for halt_s in halts_s)
        for stop in _new_stops(moments)
        if 0 < person.along_at_m(stop.stance.t_s) - stop.stance.along_m < _APPROACH_M
    ]
    yield "repeated_stops", len(set(stops)) < len(stops), 1


def _is_clear(plan: Plan, moment: WalkMoment) -> bool:
    """Whether nothing would justify a stop."""
    stance = moment.stance
    return not (
        moment.covered
        or moment.led
        or _is_near_ending(plan, moment)
        or any(
            gap_m(obstacle, stance, _NEAR_MISS_M) < _APPROACH_S * plan.pace_mps for obstacle in plan.obstacles
        )
        or way_off(plan, stance, stance.bearing_deg, _LEAVING_S * plan.pace_mps)
    )


def _false_stops(plan: Plan, moments: Moments) -> Iterator[Score]:
    walking = sum(moment.stance.speed_mps > 0 and _is_clear(plan, moment) for moment in moments)
    yield (
        "false_stops",
        sum(_is_clear(plan, stop) for stop in _new_stops(moments)),
        walking * _frame_s(moments),
    )


def _false_notices(plan: Plan, moments: Moments) -> Iterator[Score]:
    """Where there is no obstacle, person, road, drop or ending to give notice of."""
    if _has_road_or_drop(plan) or plan.ending is not Ending.OPEN or plan.route.corner:
        return
    bare = [
        moment
        for moment in moments
        if all(
            obstacle.distance_m(moment.stance.along_m, moment.stance.across_m, moment.stance.t_s)
            > _WORTH_A_NOTICE_M
            for obstacle in plan.obstacles
        )
    ]
    notices = sum(moment.pulse is not None and moment.pulse.kind is CueKind.NOTICE for moment in bare)
    yield "false_notices", notices, len(bare) * _frame_s(moments)


def _doubt(kind: Kind, plan: Plan, moments: Moments) -> Iterator[Score]:
    if kind.is_interrupted:  # a nod or a restart is a fair cause for doubt
        return
    visible, blind_s = [], 0.0
    for moment in moments:
        stance = moment.stance
        blind_s = stance.t_s if moment.covered else blind_s
        hidden = any(gap_m(obstacle, stance) < _HIDES_PATH_M for obstacle in plan.obstacles)
        if stance.t_s - blind_s >= _SETTLING_S and not hidden and not _is_near_ending(plan, moment):
            visible.append(not _is(moment, CueKind.UNSURE, CueKind.FAULT))
    frame_s = _frame_s(moments)
    yield "unsure", visible.count(False) * frame_s, len(visible) * frame_s
    if kind is Kind.HEAD_SWING:
        yield "head_swing_guiding", visible.count(True) * frame_s, len(visible) * frame_s


def _sparseness(moments: Moments) -> Iterator[Score]:
    frame_s = _frame_s(moments)
    pulses = [(moment.stance.t_s, sounding_s(moment.pulse)) for moment in moments if moment.pulse]
    pulses.append((math.inf, 0.0))
    heard_s = sum(min(length_s, next_s - t_s) for (t_s, length_s), (next_s, _) in pairwise(pulses))
    yield "sounding", heard_s, len(moments) * frame_s


def _missed_things(plan: Plan, moments: Moments, hfov_deg: float) -> Iterator[Score]:
    """Each obstacle counts once, and so does each spell of walking towards an edge."""
    history, spell = GazeHistory(), 0
    missed: set[tuple[int | None, int]] = set()
    cued: set[tuple[int | None, int]] = set()
    for moment in moments:
        things = things_to_see(plan, moment.stance, hfov_deg)
        spell += None not in things
        keys = {thing: (thing, spell if thing is None else 0) for thing in things}
        missed |= {keys[thing] for thing in history.missed(moment.stance.t_s, moment.gaze_deg, things)}
        look_deg = _pointed_deg(moment, CueKind.LOOK, CueKind.EDGE)
        for thing, bearing_deg in things.items():
            pointed_at = look_deg is not None and abs(wrap_deg(look_deg - bearing_deg)) < MISSED_BEYOND_DEG
            if pointed_at or (thing is None and _is(moment, CueKind.STEER, CueKind.STOP)):
                cued.add(keys[thing])
    yield "look_cued", len(missed & cued), len(missed)


def _needless_looks(moments: Moments) -> Iterator[Score]:
    recent = round(JUST_COVERED_S / _frame_s(moments))
    for index, moment in enumerate(moments):
        if (look_deg := _pointed_deg(moment, CueKind.LOOK)) is not None:
            gazes_deg = [past.gaze_deg for past in moments[max(index - recent, 0) : index + 1]]
            yield (
                "look_needless",
                any(abs(wrap_deg(look_deg - at)) < COVERED_WITHIN_DEG for at in gazes_deg),
                1,
            )


def _false_steering(kind: Kind, plan: Plan, moments: Moments) -> Iterator[Score]:
    steered_m = [
        moment.stance.along_m for moment in moments if _pointed_deg(moment, CueKind.STEER) is not None
    ]
    name = f"{kind.value}_steering"
    if kind is Kind.HEAD_SWING:
        yield name, len(steered_m), 1
    for start_m, end_m in plan.markings_m:
        yield name, any(start_m - _MARKING_FROM_M < along_m < end_m for along_m in steered_m), 1


def _coverings(moments: Moments) -> Iterator[Score]:
    """A covering that finds the aid unsure already proves nothing, and is not counted."""
    for start_s, _ in COVERINGS_S:
        before = [moment for moment in moments if moment.stance.t_s < start_s]
        after = [moment for moment in moments if 0 <= moment.stance.t_s - start_s <= COVERED_WITHIN_S]
        if after and before[-1].state in (State.GUIDING, None):
            yield "covered_unsure", any(moment.state is State.UNSURE for moment in after), 1
