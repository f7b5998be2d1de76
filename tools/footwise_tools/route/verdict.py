"""Whether the taught model does better than its base on the parts of the walk that were held out."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from footwise.core import Core
from footwise.cues import CueKind
from footwise.records import SceneClass
from footwise.vision.model import Model
from footwise_tools.route.labelling import LabelledPicture, below, classes_of
from footwise_tools.route.moments import Moment, time_s
from footwise_tools.route.trodden import straight_trail_m
from footwise_tools.text.progress import progress

_RUN_UP_S = 6.0  # the aid is started this long before a held-out stretch, to find the ground
_STRAIGHT_ON_M = 2.0  # where the filmer turned sooner, "on course" might be the wrong thing to say
_LEAST_CELLS = 200
# Smaller changes are chance: one stop more or less, or the edge of a bush.
_CUE_MARGIN_S, _CUE_MARGIN_SHARE, _TRODDEN_MARGIN, _AGREEMENT_MARGIN = 1.5, 0.05, 0.05, 0.01


class Change(Enum):
    BETTER = "better"
    SAME = "about the same"
    WORSE = "worse"


@dataclass(frozen=True, slots=True)
class Comparison:
    """Two shares, of which the higher is the better."""

    measure: str
    base: float
    taught: float
    margin: float

    @property
    def change(self) -> Change:
        if abs(self.taught - self.base) <= self.margin:
            return Change.SAME
        return Change.BETTER if self.taught > self.base else Change.WORSE


def overall(comparisons: Sequence[Comparison]) -> Change:
    """No gain makes up for a loss."""
    changes = {comparison.change for comparison in comparisons}
    return next((change for change in (Change.WORSE, Change.BETTER) if change in changes), Change.SAME)


def compare(
    base: Model, taught: Model, moments: Sequence[Moment], labelled: Sequence[LabelledPicture]
) -> Iterator[Comparison]:
    """A measure is left out if the held-out walk has too little of what it counts."""
    straight = [
        one for one in moments if one.pose.distance_to_m(*straight_trail_m(one)[-1]) >= _STRAIGHT_ON_M
    ]
    if time_s(straight) > _CUE_MARGIN_S:
        shares = [_on_course_s(model, straight) / time_s(straight) for model in (base, taught)]
        margin = max(_CUE_MARGIN_S / time_s(straight), _CUE_MARGIN_SHARE)
        yield Comparison("time on course while you walked straight on", shares[0], shares[1], margin)

    truth = np.array([one.classes.argmax(axis=0) for one in labelled])
    before, after = (
        np.array([classes_of(model, one.picture).argmax(axis=0) for one in labelled]) == truth
        for model in (base, taught)
    )
    is_trodden = np.array([one.trodden for one in labelled]) & (truth == SceneClass.FOOTWAY)
    is_low = np.array([below(one.moment.horizon) for one in labelled])
    for measure, cells, margin in (
        ("ground that you walked over, seen as path", is_trodden, _TRODDEN_MARGIN),
        ("view below the horizon, read as the teacher reads it", is_low, _AGREEMENT_MARGIN),
    ):
        if np.count_nonzero(cells) >= _LEAST_CELLS:
            yield Comparison(measure, float(before[cells].mean()), float(after[cells].mean()), margin)


def _on_course_s(model: Model, moments: Sequence[Moment]) -> float:
    on_course_s, core, last = 0.0, None, None
    for moment in progress(moments, f"Walking the held-out parts with {model.name}", len(moments)):
        take = moment.take
        if core and last and last.take is take and moment.t_s - last.t_s < _RUN_UP_S:
            first = last.index + 1
        else:
            core, first = (
                Core(take.camera, take.settings, model),
                bisect_left(take.t_s, moment.t_s - _RUN_UP_S),
            )
        for index in range(first, moment.index + 1):
            cue = core.step(take.frame(index)).cue
        on_course_s, last = on_course_s + moment.duration_s * (cue.kind is CueKind.NONE), moment
    return on_course_s
