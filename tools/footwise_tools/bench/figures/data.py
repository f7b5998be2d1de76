"""The real data that the figures are measured on, whole or as a small sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from footwise_tools.outlines.dataset import OutlineSet, find_sets
from footwise_tools.walks.clips import Clip, find_clips

Item = TypeVar("Item")

UNSEEN_PLACES = ("dhaka", "brick", "towns")


@dataclass(frozen=True, slots=True)
class RealData:
    """A sample never touches the held-out sets, so that work on a benchmark cannot tune anything to them."""

    folder: Path
    yardstick: Path | None = None
    sample: int | None = None

    def some(self, items: Sequence[Item]) -> Sequence[Item]:
        """All of them, or a sample that is spread evenly."""
        return items[:: max(len(items) // self.sample, 1)][: self.sample] if self.sample else items

    def clips(self, folder: str) -> Sequence[Clip]:
        return self.some(find_clips([self.folder / folder], keep_names=True))

    def learn(self) -> Sequence[Clip]:
        return self.clips("streets/learn")

    def check(self) -> Sequence[Clip]:
        return self.learn() if self.sample else self.clips("streets/check")

    def outlines(self, folder: str) -> list[OutlineSet]:
        return [replace(one, pairs=tuple(self.some(one.pairs))) for one in find_sets([self.folder / folder])]

    def unseen(self, place: str) -> OutlineSet:
        return self.outlines("paths/train/concrete" if self.sample else f"paths/unseen/{place}")[0]
