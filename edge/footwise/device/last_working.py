"""The record of the outputs that last worked, and of which settings the file then held.

A file that a power cut has emptied or cut short can still be valid TOML. It would start the aid on the
defaults, which have no motors and no buttons, so the service compares it with this record.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import field

from footwise.device.folders import state_folder
from footwise.errors import FootwiseError, SettingsError
from footwise.files import replacing
from footwise.settings import Settings, parse_settings, read_settings_text
from footwise.settings.device import DeviceSettings
from footwise.settings.haptics import HapticsSettings
from footwise.settings.sound import SoundSettings

_WIRING = ("sound.enabled", "sound.output", "sound.mono", "haptics.driver", "device.buttons.")


class LastWorking(msgspec.Struct, frozen=True):
    sound: SoundSettings = field(default_factory=SoundSettings)
    haptics: HapticsSettings = field(default_factory=HapticsSettings)
    wiring_keys: tuple[str, ...] = ()  # such as "haptics.driver"
    last_key: str = ""  # the one that stood last in the file


def _path() -> Path:
    return state_folder(DeviceSettings()) / "outputs.json"  # a folder that no setting can move


def last_working() -> LastWorking:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_path().read_bytes(), type=LastWorking)
    return LastWorking()


def load_whole_settings(path: Path) -> tuple[Settings, str]:
    """The settings and their text. A part is lost if the file's last setting has gone, and wiring with it."""
    text = read_settings_text(path)
    settings, keys, last = parse_settings(text, path), _keys(text), last_working()
    if not keys:
        raise SettingsError(f"{path} holds no setting; restore it, or delete it and run the installer again.")
    if last.last_key and last.last_key not in keys:
        lost = [key for key in last.wiring_keys if key not in keys]
        if lost or not text.endswith("\n"):
            raise SettingsError(
                f"{path} seems cut short, since it has lost {(lost or [last.last_key])[0]} and its end; "
                f"restore it, or if that was meant, delete {_path()}."
            )
    return settings, text


def remember(settings: Settings, text: str, sound_failed: bool, motors_failed: bool) -> None:
    """An output that has failed keeps its old entry."""
    last = last_working()
    sound = last.sound if sound_failed else settings.sound
    haptics = last.haptics if motors_failed else settings.haptics
    keys = tuple(sorted(key for key in _keys(text) if key.startswith(_WIRING)))
    record = LastWorking(sound, haptics, keys, _last_key(text))
    if record != last:
        with suppress(OSError, FootwiseError), replacing(_path()) as scratch:
            scratch.write_bytes(msgspec.json.encode(record))


def _keys(text: str) -> set[str]:
    def dotted(table: dict[str, Any], prefix: str) -> Iterator[str]:
        for key, value in table.items():
            yield from dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]

    return set(dotted(msgspec.toml.decode(text), ""))


def _last_key(text: str) -> str:
    """Parsed tables do not keep the file's order, so lines are dropped until a key goes."""
    keys, lines = _keys(text), text.split("\n")
    for count in reversed(range(len(lines))):
        with suppress(msgspec.DecodeError):
            if lost := keys - _keys("\n".join(lines[:count]) + "\n"):
                return max(lost)
    return ""
