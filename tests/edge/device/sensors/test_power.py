import pytest
import smbus2

from footwise.device.sensors.power import Power, read_power
from footwise.settings.sensors import PowerSettings


def lay_out(root, folder, **files):
    (root / "class" / folder).mkdir(parents=True)
    for name, text in files.items():
        (root / "class" / folder / name).write_text(f"{text}\n")


def test_a_board_that_tells_nothing_is_unknown_and_not_zero(tmp_path):
    assert read_power(sysfs=tmp_path) == Power(None, None, None, None)


def test_the_board_is_read_and_not_its_headset_or_other_chips(tmp_path):
    lay_out(tmp_path, "power_supply/a-headset", type="Battery", scope="Device", capacity=5)
    lay_out(tmp_path, "power_supply/ac", type="Mains")
    lay_out(tmp_path, "power_supply/battery", type="Battery", capacity=61, status="Discharging")
    lay_out(tmp_path, "hwmon/hwmon0", name="other", in0_lcrit_alarm=0)
    lay_out(tmp_path, "hwmon/hwmon1", name="rpi_volt", in0_lcrit_alarm=1)
    lay_out(tmp_path, "thermal/thermal_zone0", type="cpu-thermal", temp=71500)
    lay_out(tmp_path, "thermal/thermal_zone1", type="PMIC-Die", temp=100000)
    assert read_power(sysfs=tmp_path) == Power(61, False, True, 71.5)


@pytest.mark.parametrize("reading", ["", "nan", "error", -256000])
def test_a_nonsense_reading_is_unknown(tmp_path, reading):
    lay_out(tmp_path, "power_supply/battery", type="Battery", capacity=reading)
    lay_out(tmp_path, "thermal/thermal_zone0", type="cpu-thermal", temp=reading)
    assert read_power(sysfs=tmp_path) == Power()


@pytest.mark.parametrize(("word", "percent"), [([42, 128], 42.5), ([103, 0], 100), ([255, 255], None)])
def test_the_ups_gauge_is_read_high_byte_first(tmp_path, monkeypatch, word, percent):
    monkeypatch.setattr(smbus2.SMBus, "open", lambda self, bus: None)
    monkeypatch.setattr(smbus2.SMBus, "read_i2c_block_data", lambda self, *asked: {(0x36, 4, 2): word}[asked])
    assert read_power(PowerSettings(gauge="x120x"), tmp_path).battery_percent == percent


def test_a_gauge_that_is_not_there_is_unknown(tmp_path):
    assert read_power(PowerSettings(gauge="x120x", gauge_bus=99), tmp_path) == Power()
