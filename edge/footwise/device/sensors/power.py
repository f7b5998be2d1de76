"""Battery, supply voltage and heat, as far as this board can tell. A USB power bank tells nothing."""

from dataclasses import dataclass
from pathlib import Path

from footwise.settings.sensors import PowerSettings

SYSFS = Path("/sys")
_GAUGE_ADDRESS, _GAUGE_CHARGE_REGISTER = 0x36, 4  # big-endian, in 256ths of a percent
_GAUGE_MAX_PERCENT = 120  # it overshoots when full; more than this is a bad read
_PROCESSOR_ZONES = ("cpu", "soc", "x86_pkg")  # a Jetson's other zones can be switched off, or fixed
_PLAUSIBLE_C = -40.0, 130.0


@dataclass(frozen=True, slots=True)
class Power:
    """None is unknown."""

    battery_percent: float | None = None
    charging: bool | None = None
    undervoltage: bool | None = None
    temperature_c: float | None = None


def read_power(settings: PowerSettings | None = None, sysfs: Path = SYSFS) -> Power:
    """Never raises: whatever cannot be read is unknown."""
    settings = settings or PowerSettings()
    if settings.gauge == "x120x":
        percent, charging = _gauge_percent(settings.gauge_bus), None
    else:
        percent, charging = _system_battery(sysfs)
    return Power(percent, charging, _undervoltage(sysfs), _temperature_c(sysfs))


def _system_battery(sysfs: Path) -> tuple[float | None, bool | None]:
    for supply in sorted(sysfs.glob("class/power_supply/*")):
        # A headset's or a mouse's battery has the scope Device.
        if _text(supply / "type") == "Battery" and _text(supply / "scope") != "Device":
            percent = _number(supply / "capacity")
            if percent is not None and 0 <= percent <= 100:
                status = _text(supply / "status")
                return percent, None if status in ("", "Unknown") else status != "Discharging"
    return None, None


def _gauge_percent(bus_number: int) -> float | None:
    try:
        from smbus2 import SMBus

        with SMBus(bus_number) as bus:
            whole, fraction = bus.read_i2c_block_data(_GAUGE_ADDRESS, _GAUGE_CHARGE_REGISTER, 2)
    except (ImportError, OSError):
        return None
    return min(whole + fraction / 256, 100.0) if whole <= _GAUGE_MAX_PERCENT else None


def _undervoltage(sysfs: Path) -> bool | None:
    for monitor in sysfs.glob("class/hwmon/*"):
        if _text(monitor / "name") == "rpi_volt":
            alarm = _number(monitor / "in0_lcrit_alarm")
            return None if alarm is None else alarm > 0
    return None


def _temperature_c(sysfs: Path) -> float | None:
    zones = sysfs.glob("class/thermal/thermal_zone*")
    readings = [
        _number(zone / "temp") for zone in zones if _text(zone / "type").lower().startswith(_PROCESSOR_ZONES)
    ]
    degrees = [reading / 1000 for reading in readings if reading is not None]
    return max((value for value in degrees if _PLAUSIBLE_C[0] < value < _PLAUSIBLE_C[1]), default=None)


def _number(path: Path) -> float | None:
    try:
        return float(_text(path))
    except ValueError:
        return None


def _text(path: Path) -> str:
    try:
        # A sensor that is not ready answers EAGAIN, which Python returns as None.
        return (path.read_bytes() or b"").decode(errors="replace").strip()
    except OSError:
        return ""
