"""When to warn of the battery, the supply and heat."""

import math
import threading

from footwise.device.sensors.power import Power, read_power
from footwise.settings.sensors import PowerSettings

READ_S = 2.0
"""A Pi's undervoltage flag is held for only this long."""
BATTERY_STEPS_PERCENT = (20, 10, 5)
RECHARGED_PERCENT = 5
"""A gauge wanders with the load, so a step is told again only after a rise of this much."""
HOT_C, COOL_C = 78.0, 70.0
"""A Pi throttles itself from 80."""
MISSED_READINGS = 5
REMIND_S = 300.0
EMPTY_REMIND_S = 60.0


class PowerReader:
    """Reads on a thread, since a gauge on a hung bus would block."""

    def __init__(self, settings: PowerSettings) -> None:
        self._fresh: list[Power] = []
        self._closing = threading.Event()
        threading.Thread(target=self._read, args=(settings,), name="power", daemon=True).start()

    def take(self) -> Power | None:
        """Each reading once."""
        return self._fresh.pop() if self._fresh else None

    def close(self) -> None:
        self._closing.set()

    def _read(self, settings: PowerSettings) -> None:
        while not self._closing.is_set():
            self._fresh[:] = [read_power(settings)]
            self._closing.wait(READ_S)


class HealthWatch:
    def __init__(self, has_gauge: bool = False) -> None:
        self.power = Power()
        self._has_gauge, self._unread = has_gauge, 0
        self.hot = False
        self._battery_step = math.inf
        self._told_s: dict[str, float] = {}

    def warnings(self, power: Power, now_s: float) -> list[str]:
        """What to say now, given a new reading."""
        self.power = power
        self._has_gauge |= power.battery_percent is not None
        self._unread = self._unread + 1 if self._has_gauge and power.battery_percent is None else 0
        if power.temperature_c is not None:
            self.hot = power.temperature_c > (COOL_C if self.hot else HOT_C)
        reminders = [words for words in self.complaints() if self._is_due(words, REMIND_S, now_s)]
        return self._battery_warning(power, now_s) + reminders

    def complaints(self) -> list[str]:
        weak = ["The power supply is weak. Check the battery and its cable."] * bool(self.power.undervoltage)
        unread = ["The battery level cannot be read."] * (self._unread >= MISSED_READINGS)
        return weak + unread + ["The computer is hot, so it looks less often. Give it air."] * self.hot

    def battery_words(self) -> list[str]:
        percent, charging = self.power.battery_percent, ", charging" * bool(self.power.charging)
        return [] if percent is None else [f"Battery {percent:.0f} percent{charging}."]

    def _battery_warning(self, power: Power, now_s: float) -> list[str]:
        percent = power.battery_percent
        if percent is None or power.charging:
            return []
        step = min((step for step in BATTERY_STEPS_PERCENT if percent <= step), default=math.inf)
        is_new = step < self._battery_step
        if is_new or percent > self._battery_step + RECHARGED_PERCENT:
            self._battery_step = step
        if step == BATTERY_STEPS_PERCENT[-1]:
            is_due = self._is_due("empty", EMPTY_REMIND_S, now_s)
            return ["The battery is almost empty. Footwise may stop at any moment."] * is_due
        return self.battery_words() * is_new

    def _is_due(self, name: str, every_s: float, now_s: float) -> bool:
        is_due = now_s - self._told_s.get(name, -math.inf) >= every_s
        if is_due:
            self._told_s[name] = now_s
        return is_due
