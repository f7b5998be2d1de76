"""The [device] table."""

from typing import Annotated, Literal

from msgspec import Meta, field

from footwise.settings.section import Section
from footwise.settings.sensors import GyroSettings, PowerSettings

SCENE_RATE_HZ = 5.0  # a look for every 0.3 m of a walk; on real streets, 6 finds no more hazards
Pin = Annotated[int, Meta(ge=0, le=40)]


class ButtonSettings(Section, frozen=True):
    """Each button joins its pin to ground. One that is not fitted is left out."""

    driver: Literal["none", "gpio", "jetson"] = "none"
    """With "gpio", pins are GPIO numbers. With "jetson", header pins, each with a 1 kΩ pull-up."""
    crossing: Pin | None = None
    """Press for crossing mode, or twice for hazards only; hold for look mode."""
    louder: Pin | None = None
    """Press for louder; hold for the mounting check."""
    quieter: Pin | None = None
    """Press for quieter; hold to mute."""
    mark: Pin | None = None
    """Press to mark this moment in the log, or twice for fewer or more notices; hold for the tutorial."""
    status: Pin | None = None
    """Press for the status and to quiet a stop, or twice for what is ahead; hold 3 s to shut down."""

    @property
    def pins(self) -> dict[str, int]:
        fitted = {name: getattr(self, name) for name in self.__struct_fields__ if name != "driver"}
        return {name: pin for name, pin in fitted.items() if pin is not None and self.driver != "none"}

    def __post_init__(self) -> None:
        if len(set(self.pins.values())) < len(self.pins):
            raise ValueError("each button needs a pin of its own")


class DeviceSettings(Section, frozen=True):
    state_folder: str | None = None
    """Keeps the wearer's choices. Unset, systemd's state directory, or else ~/.local/state/footwise."""
    scene_rate_hz: Annotated[float, Meta(ge=3, le=30)] = SCENE_RATE_HZ
    """How often the path is found afresh. The aid lowers it while the board is slow or hot."""
    shutdown_command: Annotated[tuple[str, ...], Meta(min_length=1)] = ("systemctl", "poweroff")
    """What holding the status button runs, once the aid has said goodbye and closed its log."""
    buttons: ButtonSettings = field(default_factory=ButtonSettings)
    """The [device.buttons] table."""
    gyro: GyroSettings = field(default_factory=GyroSettings)
    """The [device.gyro] table."""
    power: PowerSettings = field(default_factory=PowerSettings)
    """The [device.power] table."""
