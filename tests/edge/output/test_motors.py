import sys
from types import SimpleNamespace

import pytest
import smbus2

from footwise.errors import DeviceError, SettingsError
from footwise.output.motors import open_motors
from footwise.output.pins import header_chip
from footwise.settings import load_settings
from footwise.settings.haptics import HapticsSettings
from tests.rig.fake_i2c import POWER_ON, FakeBus


def test_pi_motors_start_off_keep_their_strengths_and_end_off(pi):
    motors = open_motors(HapticsSettings(driver="gpio", motors=(17, 27), strengths=(1.0, 0.5)))
    pins = pi.pin(17), pi.pin(27)
    assert [pin.state for pin in pins] == [0, 0]
    motors.set((0.8, 0.8))
    assert [pin.state for pin in pins] == [0.8, 0.4]
    motors.close()
    assert [pin.state for pin in pins] == [0, 0]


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


def test_the_header_is_found_by_its_label(tmp_path, monkeypatch):
    labels = {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1", 10: "gpio-brcmstb@107d517c00"}
    lgpio = SimpleNamespace(
        error=OSError,
        gpiochip_open=lambda number: number,
        gpiochip_close=lambda handle: None,
        gpio_get_chip_info=lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]],
    )
    monkeypatch.setitem(sys.modules, "lgpio", lgpio)
    for number in labels:
        (tmp_path / f"gpiochip{number}").touch()
    assert header_chip(tmp_path) == 4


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
