"""Examples for the fit: the features that the whole aid finds straight on, beside what really lay there."""

from collections.abc import Iterator

import cv2
import numpy as np

from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.guidance.risk import TROUBLES, RiskModel
from footwise.mapping.memory import Grid
from footwise.settings import with_hfov
from footwise.vision.model import load_model
from footwise_tools.training.risk.fitting import Example
from footwise_tools.training.risk.places import fold_of
from footwise_tools.training.risk.real import drawn_truth, filmed_truth
from footwise_tools.training.risk.simulated import Approach
from footwise_tools.trying.walks.choices import DRAWN
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import UNDRAWN, Drawn, drawn_trials
from footwise_tools.trying.walks.gimbal import HEADS, Turned
from footwise_tools.trying.walks.running import AS_FILMED, RunPlan, trails_of
from footwise_tools.trying.walks.trials import Trial, run_trials

_SETTLING_S = 1.0
_FILMED_WEIGHT, _ALTERED_WEIGHT, _SIMULATED_WEIGHT = 1.5, 1.0, 0.5  # real footage is the judge


class FeatureTap(RiskModel):
    """Sees no trouble, and keeps what it was asked about the way straight on."""

    def __init__(self) -> None:
        self._asked: list[Grid] = []

    def chances(self, table: Grid) -> Grid:
        if len(table) == 1:  # a fan of ways is a search for a steer
            self._asked = [table[0]]
        return np.zeros((*table.shape[:-1], len(TROUBLES)), np.float32)

    def take(self, elapsed_s: float) -> Iterator[Grid]:
        """The features of the last frame's plan, if it made one."""
        asked, self._asked = self._asked, []
        return iter(asked if elapsed_s >= _SETTLING_S else [])


def simulated_examples(approach: Approach, plan: RunPlan) -> list[Example]:
    core = Core(approach.camera, plan.settings, load_model(plan.model), risk=(tap := FeatureTap()))
    examples = []
    for frame, truth in approach.frames():
        core.step(frame)
        examples += [Example(features, truth, _SIMULATED_WEIGHT) for features in tap.take(frame.t_s)]
    return examples


def real_examples(clip: Clip, plan: RunPlan) -> list[Example]:
    """The clip as it was filmed, under a moving head, and with each kind of hazard drawn into it."""
    cv2.setNumThreads(1)
    with open_source(clip.path, with_hfov(plan.settings, clip.hfov_deg).camera) as source:
        camera = source.camera
    trails, fold, tap = trails_of(clip, camera, plan), fold_of(clip), FeatureTap()
    trials = [Trial(AS_FILMED), Turned("head", head=HEADS["head"], true_camera=camera)]
    trials += [trial for trial in drawn_trials(clip, trails, DRAWN) if trial.name != UNDRAWN]
    examples = []
    for trial, _, _, result in run_trials(clip.path, trials, plan.settings, load_model(plan.model), risk=tap):
        for features in tap.take(result.t_s - trial.from_s):
            truth = (
                drawn_truth(trial.name, trial.site, result.t_s)
                if isinstance(trial, Drawn)
                else filmed_truth(clip, trails, result.t_s)
            )
            weight = _FILMED_WEIGHT if trial.name == AS_FILMED else _ALTERED_WEIGHT
            examples.append(Example(features, truth, weight, fold))
    return examples
