"""The [device] table."""

from typing import Annotated, Literal

from msgspec import Meta, field

from footwise.settings.section import Section
from footwise.settings.sensors import GyroSettings, PowerSettings

SCENE_RATE_HZ = 5.0  # a look for every 0.3 m of a walk; on real streets, 6 finds no more hazards
Pin = Annotated[int, Meta(ge=0, le=40)]
BUTTONS = ("crossing", "louder", "quieter", "mark", "status")


class KeySettings(Section, frozen=True):
    """The keys of a USB keypad or a headset's remote that work each button, as evtest names them."""

    crossing: tuple[str, ...] = ("KEY_1", "KEY_KP1", "KEY_PREVIOUSSONG")
    """For the crossing button."""
    louder: tuple[str, ...] = ("KEY_2", "KEY_KP2", "KEY_VOLUMEUP")
    """For the louder button."""
    quieter: tuple[str, ...] = ("KEY_3", "KEY_KP3", "KEY_VOLUMEDOWN")
    """For the quieter button."""
    mark: tuple[str, ...] = ("KEY_4", "KEY_KP4", "KEY_NEXTSONG")
    """For the mark button."""
    status: tuple[str, ...] = ("KEY_5", "KEY_KP5", "KEY_PLAYPAUSE", "KEY_PLAYCD", "KEY_PAUSECD")
    """For the status button."""

    @property
    def buttons(self) -> dict[str, str]:
        """By key."""
        return {key: button for button in BUTTONS for key in getattr(self, button)}

    def __post_init__(self) -> None:
        if len(self.buttons) < sum(len(set(getattr(self, button))) for button in BUTTONS):
            raise ValueError("a key can work only one button, so take it out of the other's list")


class ButtonSettings(Section, frozen=True):
    """Each button joins its pin to ground. One that is not fitted is left out."""

    driver: Literal["none", "gpio", "jetson", "keys"] = "none"
    """Pins are GPIO numbers, or a Jetson's header pins with 1 kΩ pull-ups. "keys" is a keypad."""
    crossing: Pin | None = None
    """Press for crossing mode, or twice for hazards only; hold for look mode."""
    louder: Pin | None = None
    """Press for louder; hold for the mounting check."""
    quieter: Pin | None = None
    """Press for quieter; hold to mute."""
    mark: Pin | None = None
    """Press to mark the log, twice for notices, or three times for routes; hold for the tutorial."""
    status: Pin | None = None
    """Press for the status and to quiet a stop, or twice for what is ahead; hold 3 s to shut down."""
    keys: KeySettings = field(default_factory=KeySettings)
    """The [device.buttons.keys] table."""

    @property
    def fitted(self) -> tuple[str, ...]:
        keyed = self.keys.buttons.values() if self.driver == "keys" else ()
        return tuple(name for name in BUTTONS if name in self.pins or name in keyed)

    @property
    def pins(self) -> dict[str, int]:
        fitted = {name: getattr(self, name) for name in BUTTONS if self.driver in ("gpio", "jetson")}
        return {name: pin for name, pin in fitted.items() if pin is not None}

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
