"""A result as one line of JSON."""

import msgspec

from footwise.cues import CueKind, Reason, State
from footwise.records import Result


class ResultLine(msgspec.Struct, frozen=True):
    t: float
    state: State
    cue: CueKind
    reason: Reason | None
    cue_deg: float | None
    steer_deg: float | None
    heading_deg: float | None
    yaw_dps: float | None
    pitch_dps: float | None
    speed_mps: float | None
    gaze: tuple[float, float] | None
    aim: tuple[float, float] | None
    hazard_deg: float | None
    goal_deg: float | None
    route_s: float | None
    words: str | None


def result_line(result: Result) -> ResultLine:
    cue, motion = result.cue, result.motion
    return ResultLine(
        t=round(result.t_s, 6),
        state=result.state,
        cue=cue.kind,
        reason=cue.reason,
        cue_deg=_rounded(cue.direction_deg),
        steer_deg=_rounded(result.steer_deg),
        heading_deg=_rounded(motion.heading_deg),
        yaw_dps=_rounded(motion.yaw_dps),
        pitch_dps=_rounded(motion.pitch_dps),
        speed_mps=_rounded(motion.speed_mps),
        gaze=_rounded_position(result.gaze),
        aim=_rounded_position(result.aim),
        hazard_deg=_rounded(cue.hazard_deg),
        goal_deg=_rounded(result.progress.goal_deg),
        route_s=_rounded(result.progress.route_s),
        words=cue.words,
    )


def encode_line(result: Result) -> bytes:
    return msgspec.json.encode(result_line(result)) + b"\n"


def _rounded(value: float | None) -> float | None:
    return None if value is None else round(float(value), 3)


def _rounded_position(position: tuple[float, float] | None) -> tuple[float, float] | None:
    return None if position is None else (round(float(position[0]), 4), round(float(position[1]), 4))
