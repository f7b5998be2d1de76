from dataclasses import astuple
from itertools import takewhile

import numpy as np
import pytest

from footwise.cues import Cue, CueKind, Reason
from footwise.output.signals import Pulse, Signal
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Kind
from footwise_tools.simulator.results.measures import MEASURES
from footwise_tools.simulator.results.record import record_of
from footwise_tools.simulator.walk import Mishap, Outcome, SimulatedWalk
from footwise_tools.simulator.wearer.walker import Habits, Walker

FRAME_S = 0.02
HABITS = Habits(
    step_m=0.65,
    bias_deg=0.2,
    reaction_s=0.4,
    localisation_sd_deg=10,
    steer_share=0.4,
    free_side_share=0.7,
    careful_share=0.5,
    startled_s=0.8,
    wary_s=3,
    wary_m=4,
)


def live(pulses, until_s, seed=0, head_deg=0.0):
    """Rows of time, speed, bearing and scan for a walker who hears {time: pulse}."""
    walker = Walker(HABITS, np.random.default_rng(seed), np.random.default_rng([seed, 1]), pace_mps=1.2)
    due, rows = {round(t_s / FRAME_S): pulse for t_s, pulse in pulses.items()}, []
    for frame in range(round(until_s / FRAME_S)):
        t_s = frame * FRAME_S
        walker.step(t_s, FRAME_S)
        if frame in due:
            walker.hear(due[frame], t_s, head_deg)
        rows.append((t_s, walker.speed_mps, walker.bearing_deg, walker.scan_deg))
    return np.array(rows).T


def test_the_walker_reacts_after_300_to_500_ms():
    for seed in range(20):
        t_s, speed_mps, _, _ = live({3: Pulse(Signal.STOP)}, 4, seed)
        assert 0.3 <= t_s[speed_mps == 1.2].max() + FRAME_S - 3 <= 0.5 + FRAME_S


def test_a_pulse_is_placed_from_the_head_with_ten_degrees_of_error():
    turns_deg = np.array(
        [live({0: Pulse(Signal.STEER, 10)}, 1.6, seed, head_deg=20)[2, -1] for seed in range(150)]
    )
    share = turns_deg.mean() / 30
    assert 0.3 < share < 0.6
    assert turns_deg.std() / share == pytest.approx(10, abs=1.5)


def test_the_walker_waits_at_a_stop_until_it_clears():
    t_s, speed_mps, _, _ = live(
        {**dict.fromkeys(range(3, 8), Pulse(Signal.STOP)), 7.5: Pulse(Signal.CLEAR)}, 9
    )
    assert not speed_mps[(t_s > 4) & (t_s < 7.7)].any() and speed_mps[-1] > 0.5


def test_once_a_stop_has_ended_the_walker_probes_and_goes_on_carefully_whatever_reminds_them():
    pulses = {3: Pulse(Signal.DROP), 4.2: Pulse(Signal.NEUTRAL), 5: Pulse(Signal.DROP, soft=True)}
    t_s, speed_mps, _, _ = live(pulses, 7)
    assert not speed_mps[(t_s > 4) & (t_s < 5.2)].any() and speed_mps[-1] == pytest.approx(0.6)


def told(kind, cue_at, seed=0):
    """A walk with perfect cues, but for those that `cue_at` gives from the stance."""
    walk = SimulatedWalk(Course(kind, seed), CueSource.PERFECT, fps=15)
    perfect = walk._oracle.cue
    walk._oracle.cue = lambda stance, *rest: cue_at(stance, walk.course.plan) or perfect(stance, *rest)
    return record_of(walk)


@pytest.mark.parametrize(("after_halt", "finished"), [(CueKind.NEUTRAL, 1), (CueKind.NONE, 0)])
def test_halting_for_a_fall_finishes_the_walk_unless_go_follows(after_halt, finished):
    halted = []

    def cue_at(stance, plan):
        if halted or (stance.speed_mps == 0 and plan.length_m - stance.along_m < 4):
            halted.append(stance)
        return Cue(after_halt, stance.t_s) if halted else None

    assert told("stairs_down", cue_at).scores["goal"] == (finished, 1)


def test_a_false_stop_costs_a_moment_and_is_counted():
    stop = lambda stance, _: 10 < stance.t_s < 11 and Cue(CueKind.STOP, stance.t_s, reason=Reason.DROP)  # noqa: E731
    scores = told("straight", stop).scores
    assert scores["goal"] == (1, 1) and scores["false_stops"][0] == 1


@pytest.mark.parametrize("says", ["the open side", "the other side", "nothing"])
def test_a_warned_walker_finds_a_corners_wall_with_the_cane_and_turns_the_way_they_were_told(says):
    def cue_at(stance, plan):
        start_m, turn_deg = plan.route.corner
        if not -3 < stance.along_m - start_m < plan.width_m:
            return None
        side = "right" if (turn_deg > 0) == (says == "the open side") else "left"
        kind = CueKind.NEUTRAL if says == "nothing" else CueKind.NOTICE
        return Cue(kind, stance.t_s, int(stance.along_m), words=f"Wall. Open on the {side}.")

    record = told("corner", cue_at)
    assert (record.scores["touches"][0] > 0) == (says != "nothing")
    assert any(event.mishap is Mishap.LEFT_PATH for event in record.events) == (says == "nothing")
    assert record.scores["corner_side"][0] == (says == "the open side")
    if says == "the other side":
        says = "the open side"
        assert told("corner", cue_at).duration_s < record.duration_s


def test_the_walker_halts_turns_on_the_spot_and_nods_on_those_courses():
    def walked(kind):
        walk = SimulatedWalk(Course(kind), CueSource.UNAIDED, fps=15)
        rows = [(one.stance.speed_mps, one.stance.bearing_deg, walk.pose.pitch_deg, one.led) for one in walk]
        speed_mps, bearing_deg, pitch_deg, led = np.array(rows[30:]).T
        return ((speed_mps == 0) & (led == 0)).sum() / 15, np.ptp(bearing_deg), np.ptp(pitch_deg)

    (halted_s, *halts), turns, nods = walked("halts"), walked("turns"), walked("nods")
    assert halted_s > 6 and halts[0] < 40 < 70 < turns[1] and halts[1] < 15 < 30 < nods[2]


def test_a_restart_gives_a_new_core_mid_walk():
    walk = SimulatedWalk(Course("restarts"), CueSource.AIDED, fps=10)
    places_m = [walk.result.motion.pose.z_m for _ in takewhile(lambda one: one.stance.along_m < 5.5, walk)]
    assert max(places_m) > 1.5 and abs(places_m[np.argmax(places_m) + 1]) < 0.1


def test_the_walker_goes_on_towards_a_free_side():
    _, speed_mps, bearing_deg, _ = live({3: Pulse(Signal.STOP, -50)}, 5.5)
    assert speed_mps[-1] > 0.5 and bearing_deg[-1] < -15


def test_an_edge_slows_the_walker_for_four_metres():
    _, speed_mps, _, _ = live({3: Pulse(Signal.NOTICE)}, 12)
    assert speed_mps[speed_mps == 0.6].sum() * FRAME_S == pytest.approx(4, abs=0.3) and speed_mps[-1] == 1.2


@pytest.mark.parametrize(
    ("pulse", "slowest_mps"),
    [
        (Pulse(Signal.NOTICE, 0, soft=True), 0.6),
        (Pulse(Signal.NOTICE, 60, soft=True), 1.2),
        (Pulse(Signal.NOTICE, 60), 0.6),
    ],
)
def test_a_notice_turns_nobody_and_slows_them_only_if_it_is_ahead_or_in_full(pulse, slowest_mps):
    t_s, speed_mps, bearing_deg, _ = live({3: pulse}, 12)
    assert speed_mps[t_s > 3].min() == pytest.approx(slowest_mps) and speed_mps[-1] == 1.2
    assert bearing_deg[t_s.searchsorted(4.5)] == pytest.approx(live({}, 4.5)[2, -1], abs=3)


def test_a_notice_does_not_end_the_wait_at_a_stop():
    t_s, speed_mps, _, _ = live({3: Pulse(Signal.STOP), 4: Pulse(Signal.NOTICE, 40)}, 5.2)
    assert not speed_mps[t_s > 4].any()


def test_a_sharp_steer_slows_the_walker_and_a_gentle_one_does_not():
    assert live({3: Pulse(Signal.STEER, 60)}, 4)[1, -1] == pytest.approx(0.6)
    assert live({3: Pulse(Signal.STEER, 5)}, 4)[1, -1] == 1.2


def test_no_habit_is_the_same_for_every_walker():
    habits = np.abs([astuple(Habits.draw(np.random.default_rng(seed))) for seed in range(50)])
    assert (habits.max(axis=0) > 1.3 * habits.min(axis=0)).all()


def test_steering_alone_takes_the_walker_round_obstacles():
    record = record_of(SimulatedWalk(Course("obstacles"), CueSource.PERFECT, fps=15))
    assert record.scores["goal"] == (1, 1) and record.scores["obstacle_announced"][1] > 0
    assert {event.signal for event in record.events} <= {Signal.STEER, Signal.NOTICE}


def test_a_passer_by_gives_way_until_they_have_stood_for_a_while():
    stander = Course("passers_by").plan.obstacles[0]
    _, arrives_s, leaves_s, _ = stander.times_s
    times_s = (arrives_s - 1, arrives_s + 1, arrives_s + 3, leaves_s + 1)
    assert [stander.gives_way(t_s) for t_s in times_s] == [True, True, False, True]


def test_an_unsure_walker_slows_then_stands_and_scans():
    t_s, speed_mps, _, scan_deg = live(dict.fromkeys(np.arange(3, 9, 1.5), Pulse(Signal.UNSURE)), 9)
    assert speed_mps[t_s.searchsorted(5)] == pytest.approx(0.6)
    assert speed_mps[-1] == 0 and np.ptp(scan_deg) > 50


@pytest.mark.parametrize("kind", Kind)
def test_perfect_cues_meet_every_target_so_the_course_is_fair(kind):
    record = record_of(SimulatedWalk(Course(kind), CueSource.PERFECT, fps=15))
    assert record.outcome.is_goal and record.scores.get("collisions", (0, 1))[0] == 0
    for name, (count, out_of) in record.scores.items():
        if out_of:
            measure = MEASURES[name]
            assert (measure.at_least or 0) <= count / out_of, name
            assert measure.at_most is None or count / out_of <= measure.at_most, name


def test_the_unaided_walker_veers_off_a_straight_path_and_is_helped_on():
    records = [
        record_of(SimulatedWalk(Course("straight", seed), CueSource.UNAIDED, fps=15)) for seed in range(4)
    ]
    assert all(
        record.outcome is Outcome.ARRIVED and record.scores["departures"][0] >= 1 for record in records
    )


@pytest.mark.parametrize("kind", ["dead_end", "stairs_down"])
def test_the_unaided_walker_overruns_an_ending(kind):
    assert SimulatedWalk(Course(kind), CueSource.UNAIDED, fps=15).run() is Outcome.OVERRAN


def test_a_steady_walker_hits_every_obstacle_once():
    walk = SimulatedWalk(Course("head_on"), CueSource.UNAIDED, fps=15)
    record = record_of(walk)
    assert sum(event.mishap is not None for event in record.events) == len(walk.course.plan.obstacles) == 4
    assert record.scores["obstacle_announced"] == (0, 4)


def test_a_walker_who_is_told_to_stop_for_ever_is_stuck(monkeypatch):
    monkeypatch.setattr("footwise.output.pulses.Pulser.take", lambda self, now_s: Pulse(Signal.STOP))
    record = record_of(SimulatedWalk(Course("straight"), CueSource.PERFECT, fps=15))
    assert record.outcome is Outcome.STUCK and record.scores["goal"] == (0, 1)
