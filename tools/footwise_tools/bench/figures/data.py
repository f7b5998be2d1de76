"""The real data that the figures are measured on, whole or as a small sample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from footwise.settings import Settings
from footwise_tools.training.outlines.dataset import OutlineSet, find_sets
from footwise_tools.training.risk.places import fold_of, risk_without
from footwise_tools.trying.walks.clips import Clip, find_clips
from footwise_tools.trying.walks.running import ClipOutcome, RunPlan, run_clips

Item = TypeVar("Item")

UNSEEN_PLACES = ("dhaka", "brick", "towns")


@dataclass(frozen=True, slots=True)
class RealData:
    """A sample never touches the held-out sets, so that work on a benchmark cannot tune anything to them."""

    folder: Path
    yardstick: Path | None = None
    sample: int | None = None
    jobs: int = 1

    def some(self, items: Sequence[Item]) -> Sequence[Item]:
        """All of them, or a sample that is spread evenly."""
        return items[:: max(len(items) // self.sample, 1)][: self.sample] if self.sample else items

    def clips(self, folder: str) -> Sequence[Clip]:
        return self.some(find_clips([self.folder / folder], keep_names=True))

    def learn(self, folder: str = "streets") -> Sequence[Clip]:
        return self.clips(f"{folder}/learn")

    def check(self, folder: str = "streets") -> Sequence[Clip]:
        return self.learn(folder) if self.sample else self.clips(f"{folder}/check")

    def walked(self, clips: Sequence[Clip], tests: Iterable[str] = ()) -> list[ClipOutcome]:
        """A clip that the risk was fitted on is walked with a risk that was fitted without its place."""
        plan = RunPlan(Settings(), tests=frozenset(tests), jobs=self.jobs)
        outcomes: dict[Clip, ClipOutcome] = {}
        folds = {clip: fold_of(clip) if clip.path.parent.name == "learn" else None for clip in clips}
        for fold in set(folds.values()):
            some = [clip for clip in clips if folds[clip] == fold]
            risk = None if fold is None else risk_without(fold)
            outcomes |= dict(zip(some, run_clips(some, replace(plan, risk=risk)), strict=True))
        return [outcomes[clip] for clip in clips]

    def outlines(self, folder: str) -> list[OutlineSet]:
        return [replace(one, pairs=tuple(self.some(one.pairs))) for one in find_sets([self.folder / folder])]

    def unseen(self, place: str) -> OutlineSet:
        return self.outlines("paths/train/concrete" if self.sample else f"paths/unseen/{place}")[0]
