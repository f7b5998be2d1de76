"""How a route was followed in one video, for its review."""

from footwise.records import Result
from footwise_tools.common.wording import clock


class RouteDiary:
    HEADINGS = ("Time", "It said", "Place in the taught film", "The way, from the camera's axis")

    def __init__(self) -> None:
        self.rows: list[tuple[str, ...]] = []
        self._frames = self._placed = 0
        self._has_arrived = False

    def add(self, result: Result) -> None:
        progress = result.progress
        if not self._has_arrived:
            self._frames, self._placed = self._frames + 1, self._placed + (progress.route_s is not None)
        self._has_arrived = progress.has_arrived
        for words in progress.words:
            place = "unknown" if progress.route_s is None else clock(progress.route_s)
            self.rows.append((clock(result.t_s), words, place, _way(progress.goal_deg)))

    @property
    def sentence(self) -> str:
        ending = "and came to its end" if self._has_arrived else "and did not come to its end"
        share = self._placed / max(self._frames, 1)
        return f"It knew its place on the route for {share:.0%} of the time, {ending}."


def _way(goal_deg: float | None) -> str:
    if goal_deg is None:
        return "unknown"
    return f"{abs(goal_deg):.0f}° {'right' if goal_deg > 0 else 'left'}" if round(goal_deg) else "straight on"
