"""The cues that a card rests on, in order and with their times, so that a reader can check its words."""

from collections.abc import Iterable
from typing import NamedTuple

from footwise_tools.common.wording import clock, counted

_KEPT_AT_EACH_END = 5


class CueSpell(NamedTuple):
    from_s: float  # from the start of the walk
    to_s: float
    words: str


def cue_lines(spells: Iterable[CueSpell]) -> list[str]:
    """A cue that comes back is listed again. A long list keeps its beginning and its end."""
    lines = [f"{clock(from_s, True)} to {clock(to_s, True)}: {words}" for from_s, to_s, words in spells]
    if (hidden := len(lines) - 2 * _KEPT_AT_EACH_END) < 2:
        return lines
    gap = f"{counted(hidden, 'more change')} of cue"
    return [*lines[:_KEPT_AT_EACH_END], gap, *lines[-_KEPT_AT_EACH_END:]]
