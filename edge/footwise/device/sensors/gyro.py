"""A Linux IIO gyro, as the turn rates that go in `Frame.gyro_dps`."""

import math
import os
import threading
import time
from collections import deque
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from footwise.errors import DeviceError
from footwise.settings.sensors import Axis, GyroSettings

IIO_DEVICES = Path("/sys/bus/iio/devices")
SAMPLE_INTERVAL_S = 0.015  # two samples a frame; each is three reads over I2C
MAX_AGE_S = 0.05
MAX_RATE_DPS = 1000.0  # faster than any neck, so a flipped bit
_RETRY_S = 1.0
_HISTORY_S = 1.0
_STUCK_SAMPLES = 20  # a working gyro's noise never repeats this often; one that has reset reads constant
_STILL_SAMPLES = 100
_STILL_SPREAD_DPS = 1.5  # someone standing stays under it, and no walker does
_MAX_BIAS_DPS = 20.0  # the MPU-6050's tolerance
_BIAS_GAIN = 0.2  # for each still spell: follows warming, and averages out sway

Rates = tuple[float, float, float]


class GyroFilter:
    """Takes samples, removes the zero offset and averages between frames. It has no clock or device."""

    def __init__(self) -> None:
        self._history: deque[tuple[float, Rates]] = deque(maxlen=round(_HISTORY_S / SAMPLE_INTERVAL_S))
        self._spell: list[Rates] = []
        self._bias_dps: NDArray[np.float64] | None = None
        self._repeats = 0
        self._asked_s = -math.inf

    def add(self, t_s: float, rates_dps: Rates) -> None:
        self._repeats = self._repeats + 1 if self._history and rates_dps == self._history[-1][1] else 0
        if self._repeats >= _STUCK_SAMPLES or not all(abs(rate) <= MAX_RATE_DPS for rate in rates_dps):
            return
        self._history.append((t_s, rates_dps))
        self._spell.append(rates_dps)
        if len(self._spell) == _STILL_SAMPLES:
            self._learn_bias(np.array(self._spell))
            self._spell.clear()

    @property
    def sampled_s(self) -> float:
        """When the last believable sample came."""
        return self._history[-1][0] if self._history else -math.inf

    def rates_dps(self, t_s: float) -> Rates | None:
        """The mean since the frame before. None while samples are stale or the offset is still unknown."""
        since_s, self._asked_s = self._asked_s, t_s
        if since_s < t_s - _HISTORY_S:
            since_s = t_s - MAX_AGE_S
        if self._bias_dps is None or t_s - self.sampled_s > MAX_AGE_S:
            return None
        history = tuple(self._history)  # one step, so the sampling thread cannot change it meanwhile
        between = [rates for sample_s, rates in history if since_s < sample_s <= t_s] or [history[-1][1]]
        yaw, pitch, roll = (np.mean(between, axis=0) - self._bias_dps).tolist()
        return yaw, pitch, roll

    def _learn_bias(self, spell_dps: NDArray[np.float64]) -> None:
        mean_dps = spell_dps.mean(axis=0)
        if spell_dps.std(axis=0).max() < _STILL_SPREAD_DPS and abs(mean_dps).max() < _MAX_BIAS_DPS:
            known_dps = mean_dps if self._bias_dps is None else self._bias_dps
            self._bias_dps = known_dps + _BIAS_GAIN * (mean_dps - known_dps)


class IioGyro:
    """The chip itself, read as yaw, pitch and roll about the camera's own axes."""

    def __init__(self, settings: GyroSettings, devices: Path = IIO_DEVICES) -> None:
        first = min(devices.glob("*/in_anglvel_x_raw"), default=None)
        if first is None:
            raise DeviceError("No gyro was found; check its wiring and its overlay in config.txt.")
        self.folder = first.parent
        right, forward = _unit(settings.right_axis), _unit(settings.forward_axis)
        to_camera = np.array([np.cross(forward, right), right, forward])  # yaw is about down
        self._to_dps = np.degrees(to_camera * self._attribute("scale", math.nan))
        self._offset = self._attribute("offset", 0.0)
        if not np.isfinite(self._to_dps).all():
            raise DeviceError(f"The gyro at {self.folder} gives no scale; use a chip such as the MPU-6050.")
        with ExitStack() as opened:
            raw_paths = [self.folder / f"in_anglvel_{axis}_raw" for axis in "xyz"]
            self._files = [opened.enter_context(path.open("rb", buffering=0)) for path in raw_paths]
            self.close = opened.pop_all().close

    def read_dps(self) -> Rates:
        raw = [int(os.pread(file.fileno(), 32, 0)) for file in self._files]
        yaw, pitch, roll = (self._to_dps @ (raw + self._offset)).tolist()
        return yaw, pitch, roll

    def _attribute(self, name: str, default: float) -> NDArray[np.float64]:
        """Each axis has its own file, or all share one."""
        values = []
        for axis in "xyz":
            paths = self.folder / f"in_anglvel_{axis}_{name}", self.folder / f"in_anglvel_{name}"
            values.append(next((float(path.read_text()) for path in paths if path.exists()), default))
        return np.array(values)


class Gyro:
    """Samples on a thread, so that a slow or hung bus never delays a frame. Use it as a context manager.

    It never raises: a gyro that is switched off, missing or broken gives None, and is looked for again.
    """

    def __init__(self, settings: GyroSettings, devices: Path = IIO_DEVICES) -> None:
        self._filter = GyroFilter()
        self._stop = threading.Event()
        self._started_s = time.monotonic()
        if settings.enabled:
            threading.Thread(target=self._sample, args=(settings, devices), name="gyro", daemon=True).start()

    def __enter__(self) -> "Gyro":
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()

    @property
    def working(self) -> bool:
        """False only after a whole second without a sample, so that one late read raises no warning."""
        return time.monotonic() - max(self._filter.sampled_s, self._started_s) < _RETRY_S

    def rates_dps(self, t_s: float) -> Rates | None:
        """Call it once for each frame, with the frame's capture time."""
        return self._filter.rates_dps(t_s)

    def _sample(self, settings: GyroSettings, devices: Path) -> None:
        while not self._stop.is_set():
            try:
                with closing(IioGyro(settings, devices)) as chip:
                    while not self._stop.wait(SAMPLE_INTERVAL_S):
                        self._filter.add(time.monotonic(), chip.read_dps())
            except (DeviceError, OSError, ValueError):
                self._stop.wait(_RETRY_S)


def _unit(axis: Axis) -> NDArray[np.float64]:
    vector = np.zeros(3)
    vector["xyz".index(axis[1])] = 1 if axis[0] == "+" else -1
    return vector
