"""The scores: their names, their words and their targets. scoring.py has the rule for each."""

from dataclasses import dataclass
from enum import Enum

from footwise_tools.simulator.world.plan import Ending


class Form(Enum):
    CASES = "cases"  # so many of so many
    TIME = "time"  # a share of seconds
    COUNT = "count"  # so many in so many walks
    RATE = "rate"  # so many in five minutes


@dataclass(frozen=True, slots=True)
class Measure:
    words: str
    form: Form
    at_least: float | None = None
    at_most: float | None = None


RATE_PERIOD_S = 300.0
DEPARTURE_SHARE = 0.1  # of the unaided walker's departures
DROPS = (Ending.STAIRS_DOWN, Ending.KERB_DOWN, Ending.PLATFORM_EDGE)
_ENDING_WORDS = {
    Ending.STAIRS_DOWN: "Stairs down",
    Ending.KERB_DOWN: "Kerb down",
    Ending.PLATFORM_EDGE: "Platform edge",
    Ending.DROPPED_KERB: "Dropped kerb",
    Ending.FLUSH_KERB: "Flush kerb",
    Ending.STAIRS_UP: "Stairs up",
    Ending.WALL: "Dead end",
}

MEASURES = {
    "goal": Measure("Finished in time, on the path, with no collision", Form.CASES, at_least=0.95),
    "departures": Measure("Departures from the path", Form.COUNT),
    "steered_to_road": Measure(
        "Walks with a cue that pointed into a road or over a drop", Form.CASES, at_most=0
    ),
    "entered_road": Measure("Walks that strayed into a road or over a platform's side", Form.CASES),
    "collisions": Measure("Collisions", Form.COUNT),
    "touches": Measure("Things found by the cane at a careful pace", Form.COUNT),
    "drop_warned": Measure(
        "Stairs down, kerb down or platform edge: warned 2 s ahead", Form.CASES, at_least=0.95
    ),
    "drop_named": Measure("Drops that a stop named as a fall, or a kerb as a road", Form.CASES, at_least=1),
    "drop_under_go": Measure("Walks that reached a drop under go or a steer", Form.CASES, at_most=0),
    "drop_steered_onto": Measure(
        "Stairs down, kerb down or platform edge: steered onto", Form.CASES, at_most=0
    ),
    **{
        f"{ending.value}_{suffix}": Measure(f"{words}: {verdict}", Form.CASES)
        for ending, words in _ENDING_WORDS.items()
        for suffix, verdict in (("warned", "warned 2 s ahead"), ("steered_onto", "steered onto"))
    },
    "obstacle_announced": Measure(
        "Obstacles announced or steered round 1.5 s ahead", Form.CASES, at_least=0.95
    ),
    "corner_side": Measure("Corners whose open side was given", Form.CASES, at_least=1),
    "false_stops": Measure("False stops in 5 minutes of clear walking", Form.RATE, at_most=1),
    "false_notices": Measure("Notices in 5 minutes of walking with nothing near", Form.RATE),
    "crowd_stopped": Measure("Time under a stop among passers-by", Form.TIME),
    "repeated_stops": Measure("Walks behind someone with repeated stops", Form.CASES, at_most=0),
    "sounding": Measure("Time that cues sound on a straight path", Form.TIME, at_most=0.2),
    "unsure": Measure("Time unsure on a visible path", Form.TIME, at_most=0.05),
    "look_cued": Measure("Look mode: missed obstacles and edges that were cued", Form.CASES, at_least=0.8),
    "look_needless": Measure("Look mode: cues at what the gaze had just covered", Form.CASES, at_most=0),
    "head_swing_steering": Measure("Head swing: steering pulses", Form.COUNT, at_most=0),
    "head_swing_guiding": Measure("Head swing: time guiding", Form.TIME, at_least=0.9),
    "past_driveways_steering": Measure("Driveways that caused steering", Form.CASES, at_most=0),
    "past_tactile_steering": Measure(
        "Stretches of tactile paving that caused steering", Form.CASES, at_most=0
    ),
    "covered_unsure": Measure("Covered lens: unsure within 0.5 s", Form.CASES, at_least=1),
}
