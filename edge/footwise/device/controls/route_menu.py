"""Choosing, recording and ending a route by ear. The vision process does the work, and reports on it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from footwise.device.controls.buttons import Action
from footwise.device.processes.messages import RouteOrders, RouteReport
from footwise.device.processes.outputs import Outputs
from footwise.output.signals import Signal

CLOSES_S = 15.0
HOW = "Louder and quieter choose. Mark confirms."
KEEPING_PICTURES = "Recording a route. Pictures are being kept."
RECORDING_CUT = "The recording has stopped. The route is kept up to here."


@dataclass(frozen=True, slots=True)
class _Item:
    words: str
    confirm: Callable[[], None]


class RouteMenu:
    """No route outlasts the aid's run: whoever starts it again may be going somewhere else."""

    def __init__(self, outputs: Outputs, reply: Callable[[str, Signal], None], route: str | None) -> None:
        self._outputs, self._reply = outputs, reply
        self.orders = RouteOrders(follows=route, serial=int(route is not None))
        self._report = RouteReport()
        self._items: list[_Item] = []
        self._closes_s = math.inf
        self._spoken: set[int] = set()  # a new vision process would say a note again

    def status_words(self) -> list[str]:
        if self.orders.follows is None:
            return []
        return [f"Following {self._report.following}." if self._report.following else "Loading the route."]

    def open(self, now_s: float) -> None:
        if self.orders.records:
            items = [
                _Item("Finish the recording.", self._finish),
                _Item("Discard the recording.", self._discard),
            ]
        elif self.orders.follows is not None:
            items = [_Item("End the route.", self._end)]
        else:
            names = sorted(self._report.installed, key=lambda name: name != self._report.in_sight)
            items = [_Item(f"Follow {name}.", partial(self._follow, name)) for name in names]
            items.append(_Item("Record a new route.", self._record))
        self._items, self._closes_s = items, now_s + CLOSES_S
        self._reply(f"Routes. {items[0].words} {HOW}", Signal.ON)

    def takes(self, action: Action, now_s: float) -> bool:
        """Whether this press was for a route. Any other closes the menu, and then acts as usual."""
        items, self._items = self._items, []
        if items and action in (Action.LOUDER, Action.QUIETER):
            step = 1 if action is Action.LOUDER else -1
            self._items, self._closes_s = items[step:] + items[:step], now_s + CLOSES_S
            self._reply(self._items[0].words, Signal.ON)
        elif items and action is Action.MARK:
            items[0].confirm()
        elif self.orders.records and action is Action.MARK:
            self.orders = RouteOrders(None, True, self.orders.serial, self.orders.waypoints + 1)
            self._reply(f"Waypoint {self.orders.waypoints}.", Signal.ON)
        else:
            return False
        return True

    def step(self, now_s: float) -> None:
        if self._items and now_s > self._closes_s:
            self._items = []
            self._outputs.tell("The routes menu has closed.", Signal.OFF)

    def watch(self, report: RouteReport, is_heard: bool) -> None:
        """Unless it `is_heard`, the tutorial is playing."""
        self._report = report
        for words, number in report.announcements if is_heard else ():
            if number is None:
                self._outputs.tell(words, Signal.ATTENTION)
            elif number not in self._spoken:
                self._spoken.add(number)
                self._outputs.tell(words)
        if report.ended_serial == self.orders.serial and (self.orders.follows or self.orders.records):
            self._order()

    def vision_has_ended(self) -> None:
        """The next process could not join its views to these, but it can find a route again."""
        self._report = RouteReport(installed=self._report.installed)
        if self.orders.records:
            self._order()
            self._outputs.tell(RECORDING_CUT, Signal.ATTENTION)

    def _order(self, follows: str | None = None, records: bool = False, discards: bool = False) -> None:
        self.orders = RouteOrders(follows, records, self.orders.serial + 1, discards=discards)
        self._items, self._spoken = [], set()

    def _follow(self, name: str) -> None:
        self._order(follows=name)
        self._reply(f"Following {name}.", Signal.ON)

    def _end(self) -> None:
        self._order()
        self._reply("The route has ended.", Signal.OFF)

    def _record(self) -> None:
        self._order(records=True)
        self._reply(f"{KEEPING_PICTURES} Mark leaves a waypoint.", Signal.ON)

    def _finish(self) -> None:
        self._order()
        self._reply("The recording has ended.", Signal.OFF)

    def _discard(self) -> None:
        self._order(discards=True)
        self._reply("The recording is discarded.", Signal.OFF)
