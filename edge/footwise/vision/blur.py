"""A causal form of the paper's blurred-frame rejection (Eq. 2)."""

from collections import deque

SHARP_SHARE = 0.9  # of the recent mean; Table II's value
STEP_S = 0.55  # the mean covers one step, so that it holds both the heel strike and the calm after it
MAX_WAIT_S = 0.1  # when the ground turns smooth every frame looks blurred: wait no longer than this


class BlurGate:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float]] = deque()
        self._passed_s = float("-inf")

    def admit(self, sharpness: float, t_s: float) -> bool:
        """Whether this frame is fit for a scene pass. Call it for every frame."""
        self._recent.append((t_s, sharpness))
        while self._recent[0][0] < t_s - STEP_S:
            self._recent.popleft()
        mean = sum(value for _, value in self._recent) / len(self._recent)
        admitted = sharpness >= SHARP_SHARE * mean or t_s - self._passed_s >= MAX_WAIT_S
        if admitted:
            self._passed_s = t_s
        return admitted
