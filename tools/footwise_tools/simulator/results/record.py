"""What is kept of a finished walk."""

from pathlib import Path

import msgspec

from footwise.cues import Reason
from footwise.output.signals import TICKS, Signal
from footwise.ownership import writing
from footwise_tools.simulator.kinds import CueSource, Kind
from footwise_tools.simulator.results.scoring import score_walk
from footwise_tools.simulator.walk import Mishap, Outcome, SimulatedWalk, WalkMoment
from footwise_tools.simulator.wearer.wearing import Wearing

_TRACK_INTERVAL_S = 0.25

_RECORD = "simulated walk"  # the kind of output


class PulseOrMishap(msgspec.Struct, frozen=True, omit_defaults=True):
    """A pulse other than a tick, or a mishap."""

    t_s: float
    x_m: float
    z_m: float
    signal: Signal | None = None
    bearing_deg: float | None = None
    reason: Reason | None = None
    mishap: Mishap | None = None


class WalkRecord(msgspec.Struct, frozen=True):
    conditions: str  # a digest of everything else that the walk depended on, short of the code
    kind: Kind
    seed: int
    guide: CueSource
    lens_deg: int  # as the aid was told
    wearing: Wearing
    outcome: Outcome
    duration_s: float
    along_m: float
    scores: dict[str, tuple[float, float]]
    events: list[PulseOrMishap]
    track_m: list[tuple[float, float]]  # x and z

    def save(self, path: Path) -> None:
        with writing(path, _RECORD) as scratch:
            scratch.write_bytes(msgspec.json.encode(self))


def load_record(path: Path, conditions: str) -> WalkRecord | None:
    """A walk saved under the same conditions, or None if it must be walked again."""
    try:
        record = msgspec.json.decode(path.read_bytes(), type=WalkRecord)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return record if record.conditions == conditions else None


def events_of(moment: WalkMoment) -> list[PulseOrMishap]:
    stance, pulse = moment.stance, moment.pulse
    place = (round(stance.t_s, 2), round(float(stance.x_m), 2), round(float(stance.z_m), 2))
    events = [PulseOrMishap(*place, mishap=moment.mishap)] if moment.mishap else []
    if pulse and moment.cue and pulse.signal not in TICKS:
        direction_deg = pulse.direction_deg
        bearing_deg = None if direction_deg is None else round(float(stance.head_deg + direction_deg), 1)
        events.append(PulseOrMishap(*place, pulse.signal, bearing_deg, moment.cue.reason))
    return events


def record_of(walk: SimulatedWalk, conditions: str = "") -> WalkRecord:
    """Finishes the walk first, if it is not over."""
    course, moments, outcome = walk.course, walk.moments, walk.run()
    stances = [moment.stance for moment in (*moments[:: round(_TRACK_INTERVAL_S * walk.fps)], moments[-1])]
    return WalkRecord(
        conditions,
        course.kind,
        course.seed,
        walk.guide,
        walk.lens_deg,
        walk.wearing,
        outcome,
        round(stances[-1].t_s, 2),
        round(float(stances[-1].along_m), 2),
        score_walk(course.kind, course.plan, moments, outcome, walk.true_camera.hfov_deg),
        [event for moment in moments for event in events_of(moment)],
        [(round(float(stance.x_m), 2), round(float(stance.z_m), 2)) for stance in stances],
    )
