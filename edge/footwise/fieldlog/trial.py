"""The silent trial, after Pundlik et al. 2021: cues are always computed, and withheld in seeded blocks."""

import hashlib
from functools import lru_cache

import msgspec

from footwise.cues import Cue, CueKind
from footwise.fieldlog.schema import CUED, SILENT, TrialStart
from footwise.settings.log import TrialSettings

_WITHHELD = frozenset({CueKind.STEER, CueKind.NOTICE, CueKind.EDGE, CueKind.LOOK})
"""Never a stop, its reminder, its all-clear or a fault. Nor "unsure", since a stop might then be missed."""
_TICKS = frozenset({CueKind.NONE, CueKind.NEUTRAL})
_TICK_SERIAL = -1  # one serial, or the tick's rhythm would give away the cues behind it


def start_trial(settings: TrialSettings, beep_s: float, lead_in_s: float) -> TrialStart:
    return TrialStart(t_s=beep_s, first_block_s=beep_s + lead_in_s, **msgspec.structs.asdict(settings))


def trial_key(trial: TrialSettings | TrialStart) -> str:
    return _digest(trial.participant, trial.route, trial.seed)


def arm_at(trial: TrialStart, t_s: float) -> str | None:
    """Each pair of blocks holds one of each arm, so that a walk of any length is balanced."""
    if t_s < trial.first_block_s:
        return None
    pair, place = divmod(int((t_s - trial.first_block_s) // trial.block_s), 2)
    return SILENT if place == int(_digest(trial_key(trial), pair), 16) % 2 else CUED


def withholds(arm: str | None, kind: str) -> bool:
    return arm == SILENT and kind in _WITHHELD


def cue_in_arm(cue: Cue, arm: str | None) -> Cue:
    if arm is not None and not cue.quiet and (cue.kind in _TICKS or withholds(arm, cue.kind)):
        return Cue(CueKind.NEUTRAL, cue.t_s, _TICK_SERIAL)
    return cue


def given_cue(cue: Cue, trial: TrialStart | None) -> Cue:
    """What the wearer gets in place of this cue."""
    return cue if trial is None else cue_in_arm(cue, arm_at(trial, cue.t_s))


@lru_cache(maxsize=8)
def _digest(*parts: str | int) -> str:
    """Unlike a random generator's stream, a hash is the same in every version of Python."""
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]
