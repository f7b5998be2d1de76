import inspect
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import pytest
import smbus2

from footwise.errors import DeviceError, SettingsError
from footwise.output.motors import open_motors
from footwise.output.pins import pi_gpio
from footwise.settings import load_settings
from footwise.settings.haptics import HapticsSettings
from tests.rig.fake_i2c import POWER_ON, FakeBus
from tests.rig.fake_lgpio import FakeLgpio

needs_lgpio = pytest.mark.skipif(not find_spec("lgpio"), reason="lgpio is not installed")


def test_pi_motors_start_off_keep_their_strengths_and_end_off(pi):
    motors = open_motors(HapticsSettings(driver="gpio", motors=(17, 27), strengths=(1.0, 0.5)))
    assert pi.levels == {17: [0], 27: [0]}
    motors.set((0.8, 0.8))
    assert pi.levels == {17: [0, 0.8], 27: [0, 0.4]}
    motors.close()
    assert pi.levels[17][-1] == pi.levels[27][-1] == 0


def test_pi_motors_have_one_owner_until_they_are_closed(pi):
    settings = HapticsSettings(driver="gpio", motors=(17, 27))
    motors = open_motors(settings)
    with pytest.raises(DeviceError, match=r"GPIO busy.*not already running"):
        open_motors(settings)
    motors.close()
    open_motors(settings).close()


def test_a_pin_that_does_not_exist_is_one_line_and_frees_the_others(pi):
    with pytest.raises(DeviceError, match="check their pins"):
        open_motors(HapticsSettings(driver="gpio", motors=(17, 39)))
    open_motors(HapticsSettings(driver="gpio", motors=(17, 27))).close()


def test_jetson_motors_take_only_its_pwm_pins(jetson):
    motors = open_motors(HapticsSettings(driver="jetson", motors=(32, 33), strengths=(0.5, 1.0)))
    motors.set((1.0, 0.0))
    assert jetson.duty == {32: 50, 33: 0}
    motors.close()
    assert jetson.duty == {32: 0, 33: 0}
    with pytest.raises(DeviceError, match="not a PWM"):
        open_motors(HapticsSettings(driver="jetson", motors=(32, 7)))
    assert not jetson.claimed


@needs_lgpio
def test_real_lgpio_loads_from_a_folder_that_cannot_be_written_and_leaves_us_there():
    def load(code):
        return subprocess.run([sys.executable, "-c", code], cwd="/proc", capture_output=True, text=True)

    assert ".lgd-nfy" in load("import lgpio").stderr
    ours = load("import os, footwise.output.pins as pins; pins.pi_gpio(); print(os.getcwd())")
    assert (ours.stdout, ours.stderr) == ("/proc\n", "")


@needs_lgpio
def test_the_fake_lgpio_takes_what_the_real_one_does():
    real = pi_gpio()
    for name, fake in vars(FakeLgpio).items():
        if name.startswith(("gpio", "tx_")):
            assert inspect.signature(partial(fake, None)) == inspect.signature(getattr(real, name))
        elif name.startswith("SET_"):
            assert fake == getattr(real, name)


@pytest.fixture(params=["erm", "lra"])
def chips(request, monkeypatch):
    running, loose = {}, set()
    bus = FakeBus(lambda channel, level, for_s: running.update({channel: (level, for_s)}), loose.__contains__)
    monkeypatch.setattr(smbus2, "SMBus", lambda number: bus)
    settings = HapticsSettings(
        driver="drv2605l", motors=(6, 1), strengths=(1.0, 0.5), motor_kind=request.param
    )
    return SimpleNamespace(motors=open_motors(settings), running=running, loose=loose, bus=bus)


def test_a_drv2605l_runs_at_its_strength_and_stops_by_itself(chips):
    chips.motors.set((1.0, 1.0))
    assert chips.running == {6: pytest.approx((1, 0.75), abs=0.01), 1: pytest.approx((0.5, 0.75), abs=0.01)}


def test_one_loose_driver_is_named_and_the_other_is_still_switched_off(chips):
    chips.motors.set((1.0, 1.0))
    chips.loose.add(6)
    with pytest.raises(DeviceError, match="channel 6"):
        chips.motors.set((0.0, 0.0))
    assert chips.running[1][0] == 0
    chips.loose.clear()
    chips.motors.check()
    assert chips.running[6][0] == 0


def test_a_driver_that_lost_power_is_set_up_again(chips):
    chips.bus.chips[6] = dict(POWER_ON)
    chips.motors.check()
    chips.motors.set((1.0, 0.0))
    assert chips.running[6][0] > 0.9


def test_a_shorted_motor_is_a_fault(chips):
    chips.bus.chips[1][0x00] |= 1
    with pytest.raises(DeviceError, match="channel 1: short"):
        chips.motors.check()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('driver = "gpio"\nmotors = [17]', "two to five"),
        ('driver = "gpio"\nmotors = [17, 17]', "different"),
        ('driver = "gpio"\nmotors = [17, 27]\nstrengths = [1]', "one number for each"),
        ('driver = "drv2605l"\nmotors = [17, 27]', "channels"),
    ],
)
def test_motors_that_cannot_work_are_refused(tmp_path, text, cause):
    (tmp_path / "aid.toml").write_text(f"[haptics]\n{text}")
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "aid.toml")
