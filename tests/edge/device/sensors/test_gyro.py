import math
import time
from contextlib import closing

import numpy as np
import pytest

from footwise.device.sensors import gyro
from footwise.device.sensors.gyro import SAMPLE_INTERVAL_S, Gyro, GyroFilter, IioGyro
from footwise.errors import DeviceError
from footwise.settings.sensors import GyroSettings

BIAS_DPS = np.array([3.0, -2.0, 1.0])


def fit_chip(devices, xyz_dps, **more):
    folder = devices / "iio:device1"
    folder.mkdir(exist_ok=True)
    raw = {f"{axis}_raw": round(rate * 10) for axis, rate in zip("xyz", xyz_dps, strict=True)}
    for name, value in {"scale": math.radians(0.1), **more, **raw}.items():
        (folder / f"in_anglvel_{name}").write_text(f"{value}\n")


def feed(samples, start_s, end_s, rates_at=lambda t_s: (0, 0, 0), noise_dps=0.1):
    noise = np.random.default_rng(0)
    for t_s in np.arange(start_s, end_s, SAMPLE_INTERVAL_S):
        samples.add(t_s, tuple(BIAS_DPS + rates_at(t_s) + noise.normal(0, noise_dps, 3)))


@pytest.mark.parametrize(
    ("right", "forward", "xyz_dps"),
    [("+x", "+y", (20, 10, -30)), ("-x", "+y", (-20, 10, 30)), ("+y", "-z", (30, 20, -10))],
)
def test_turning_right_looking_up_and_tilting_right_are_positive_in_any_mount(
    tmp_path, right, forward, xyz_dps
):
    fit_chip(tmp_path, xyz_dps)
    with closing(IioGyro(GyroSettings(True, right, forward), tmp_path)) as chip:
        assert chip.read_dps() == pytest.approx((30, 20, 10))


def test_an_axis_may_have_its_own_scale_and_offset(tmp_path):
    fit_chip(tmp_path, (20, 10, 0), x_scale=math.radians(0.2), y_offset=50)
    with closing(IioGyro(GyroSettings(), tmp_path)) as chip:
        assert chip.read_dps() == pytest.approx((0, 40, 15))


def test_a_missing_chip_is_named(tmp_path):
    with pytest.raises(DeviceError, match="No gyro"):
        IioGyro(GyroSettings(), tmp_path)


def test_the_offset_is_learned_while_still_and_not_from_a_walk_round_a_bend():
    samples = GyroFilter()
    feed(samples, 0, 3, lambda t_s: (10 + 8 * math.sin(6 * t_s), 0, 0))
    assert samples.rates_dps(3) is None
    feed(samples, 3, 6.1)
    samples.rates_dps(6.1)
    feed(samples, 6.11, 6.2, lambda t_s: (40, 0, -5))
    assert samples.rates_dps(6.2) == pytest.approx((40, 0, -5), abs=0.2)


def test_a_flipped_bit_is_dropped():
    samples = GyroFilter()
    feed(samples, 0, 2)
    samples.add(2, (-1997.0, 0.0, 0.0))
    assert samples.rates_dps(2) == pytest.approx((0, 0, 0), abs=0.3)


def test_a_silent_or_stuck_chip_is_unknown_and_not_still():
    samples = GyroFilter()
    feed(samples, 0, 2)
    assert samples.rates_dps(2) is not None and samples.rates_dps(2.1) is None
    feed(samples, 2.1, 3, noise_dps=0)
    assert samples.rates_dps(3) is None


@pytest.mark.realtime
def test_a_gyro_that_appears_later_is_picked_up(tmp_path, monkeypatch):
    monkeypatch.setattr(gyro, "_RETRY_S", 0.02)
    with Gyro(GyroSettings(enabled=True), tmp_path) as sensor:
        time.sleep(0.05)
        assert not sensor.working and sensor.rates_dps(time.monotonic()) is None
        fit_chip(tmp_path, (1, 2, 3))
        assert any(time.sleep(0.01) or sensor.working for _ in range(200))
