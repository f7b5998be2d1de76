"""Says why the aid is unsure: only when the doubt lasts, and once unless it is muted."""

import math

from footwise.cues import Cue, Reason
from footwise.output.pulses import UNSURE_AGAIN_S
from footwise.output.signals import Signal, signal_of

LASTS_S = 1.0
_MUTED_GAP_S = 2.0  # time to speak the last reason
WORDS: dict[Reason | None, str] = {
    Reason.DARK: "Too dark.",
    Reason.DAZZLED: "Too bright.",
    Reason.COVERED: "The lens is covered.",
    Reason.BLURRED: "The picture is blurred.",
    Reason.NOISY: "The picture is too grainy.",
    Reason.LOOKING_AWAY: "Looking away from the path.",
    Reason.TILTED: "The camera is tilted too far.",
}


class UnsureWords:
    def __init__(self) -> None:
        self.words: str | None = None
        """Why the aid is unsure now, if it is."""
        self._since_s = self._last_s = self._said_s = -math.inf
        self._said: set[str] = set()
        self._was_muted = False

    def words_to_say(self, cue: Cue, is_muted: bool = False) -> str | None:
        """While it `is_muted`, these words are the only sign of doubt, so they are prompt and come again."""
        if is_muted and (not self._was_muted or cue.t_s - self._said_s >= UNSURE_AGAIN_S):
            self._said.clear()
        self._was_muted = is_muted
        if signal_of(cue) is not Signal.UNSURE:
            self.words = None
            return None
        if cue.t_s - self._last_s > UNSURE_AGAIN_S:
            self._said.clear()
        if self.words is None:
            self._since_s = cue.t_s
        self._last_s, self.words = cue.t_s, WORDS.get(cue.reason, "Unsure.")
        gap_s = _MUTED_GAP_S if is_muted else UNSURE_AGAIN_S
        if self.words in self._said or cue.t_s < max(self._since_s + LASTS_S, self._said_s + gap_s):
            return None
        self._said.add(self.words)
        self._said_s = cue.t_s
        return self.words
