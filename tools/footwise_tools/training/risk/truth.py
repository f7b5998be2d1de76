"""What is known to lie straight ahead of a walker at one moment."""

from dataclasses import dataclass

from footwise.cues import Reason


@dataclass(frozen=True, slots=True)
class Truth:
    clear_m: float  # there is no trouble this far
    troubles: tuple[Reason, ...] = ()  # the names that would be right for what lies further on
    between_m: tuple[float, float] = (0.0, 0.0)  # where that begins, as nearly as is known


_SCALE_SLACK, _PLACE_SLACK_M = 0.25, 0.3  # the aid guesses its height, so its metres are not true ones


def trouble_at(ahead_m: float, *troubles: Reason) -> Truth:
    slack_m = _PLACE_SLACK_M + _SCALE_SLACK * ahead_m
    return Truth(ahead_m - 2 * slack_m, troubles, (ahead_m - slack_m, ahead_m + slack_m))
