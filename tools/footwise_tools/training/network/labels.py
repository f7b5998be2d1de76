"""Labels that may be partial: each names the classes that a place may be, and rules out the others."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import KINDS_OF, SceneKind
from footwise_tools.common.tables import Table, plain, read_table

ClassSets = NDArray[np.uint16]
"""Each value is a set of classes, with one bit for each SceneKind."""

ANY_CLASS = 2 ** len(SceneKind) - 1
_WORDS = {kind.name.lower(): 1 << kind for kind in SceneKind}
# "road" and "other" mean the broad classes, so the kinds of those names need words of their own.
_WORDS |= {"carriageway": _WORDS["road"], "thing": _WORDS["other"]}
_WORDS |= {broad.name.lower(): sum(1 << kind for kind in kinds) for broad, kinds in KINDS_OF.items()}
_BITS = {plain(word): bits for word, bits in _WORDS.items()} | {"any": ANY_CLASS}
STANDING = _WORDS["person"] | _WORDS["other"]
_FRACTION_BITS = 4


def class_set(words: str) -> int:
    """From "footway or road", "not footway", "not road or stairs" or "any"."""
    negation, *rest = re.split(r"(?i)^\s*not\s+", words)
    bits = 0
    for name in re.split(r"(?i)\s+or\s+", rest[0] if rest else negation):
        if plain(name) not in _BITS:
            raise ValueError(f"{name.strip()!r} is not a class; join any of {', '.join(_WORDS)} with 'or'")
        bits |= _BITS[plain(name)]
    if rest and bits == ANY_CLASS:
        raise ValueError(f"{words.strip()!r} leaves no class")
    return ANY_CLASS & ~bits if rest else bits


def narrowed(trusted: ClassSets, other: ClassSets) -> ClassSets:
    """What both allow, or what the `trusted` labels allow where the two contradict each other."""
    both = trusted & other
    return np.where(both > 0, both, trusted)


@dataclass(frozen=True, slots=True)
class Region:
    classes: int
    outline: NDArray[np.float64]  # corners, 0 to 1 from the top left
    from_s: float = 0.0
    to_s: float = math.inf

    def paint(self, allowed: ClassSets) -> None:
        corners = (self.outline * allowed.shape[::-1] - 0.5) * 2**_FRACTION_BITS
        cv2.fillPoly(allowed, [corners.round().astype(np.int32)], (self.classes,), shift=_FRACTION_BITS)


def read_regions(path: Path) -> dict[str, list[Region]]:
    """By the name of the photo or video. A later row is painted over an earlier one."""
    table = read_table(path, ["file", "classes", "outline"], ["from_s", "to_s"], typed=True)
    starts_s = np.nan_to_num(table.numbers("from_s"))
    ends_s = np.nan_to_num(table.numbers("to_s"), nan=math.inf)
    regions = defaultdict(list)
    rows = zip(table.text("file"), _class_sets(table), table.text("outline"), strict=True)
    for row, (name, classes, outline) in enumerate(rows):
        if ends_s[row] < starts_s[row]:
            raise table.error(row, "to_s comes before from_s; swap them.")
        percents = outline.split() or ["0", "0", "100", "0", "100", "100", "0", "100"]
        are_percents = all(word.isdecimal() and int(word) <= 100 for word in percents)
        if len(percents) < 6 or len(percents) % 2 or not are_percents:
            raise table.error(row, "give the outline as three or more pairs of whole percents, 0 to 100.")
        corners = np.array(percents, np.float64).reshape(-1, 2) / 100
        regions[name.replace("\\", "/")].append(Region(classes, corners, starts_s[row], ends_s[row]))
    return dict(regions)


def read_cluster_classes(path: Path, count: int) -> ClassSets:
    """A cluster that has no row may be anything."""
    table = read_table(path, ["cluster", "classes"], typed=True)
    classes, seen = np.full(count, ANY_CLASS, np.uint16), set()
    for row, (cluster, bits) in enumerate(zip(table.numbers("cluster"), _class_sets(table), strict=True)):
        if cluster not in range(count) or cluster in seen:
            raise table.error(row, f"give each cluster once, as a whole number from 0 to {count - 1}.")
        classes[int(cluster)] = bits
        seen.add(cluster)
    return classes


def _class_sets(table: Table) -> list[int]:
    sets = []
    for row, words in enumerate(table.text("classes")):
        try:
            sets.append(class_set(words))
        except ValueError as error:
            raise table.error(row, f"{error}.") from error
    return sets
