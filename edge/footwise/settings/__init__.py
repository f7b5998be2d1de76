"""The one settings file."""

from pathlib import Path

import msgspec
from msgspec import field

from footwise.errors import SettingsError
from footwise.settings.camera import CameraSettings
from footwise.settings.device import DeviceSettings
from footwise.settings.haptics import HapticsSettings
from footwise.settings.log import LogSettings
from footwise.settings.mistakes import explain
from footwise.settings.section import Section
from footwise.settings.sound import SoundSettings
from footwise.settings.walking import GuidanceSettings, WearerSettings


class Settings(Section, frozen=True):
    camera: CameraSettings = field(default_factory=CameraSettings)
    wearer: WearerSettings = field(default_factory=WearerSettings)
    guidance: GuidanceSettings = field(default_factory=GuidanceSettings)
    sound: SoundSettings = field(default_factory=SoundSettings)
    haptics: HapticsSettings = field(default_factory=HapticsSettings)
    device: DeviceSettings = field(default_factory=DeviceSettings)
    log: LogSettings = field(default_factory=LogSettings)


def load_settings(path: Path | str | None = None) -> Settings:
    """Read a TOML file. With no file, every setting has its default."""
    return Settings() if path is None else parse_settings(read_settings_text(path), path)


def read_settings_text(path: Path | str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SettingsError(f"{path} is not UTF-8 text; save it again as UTF-8.") from error


def parse_settings(text: str, path: Path | str) -> Settings:
    """`path` is named in an error."""
    try:
        return msgspec.toml.decode(text, type=Settings)
    except msgspec.DecodeError as error:
        mistake = explain(error, Settings, text)
        raise SettingsError(f"{path}: {mistake}. docs/settings.md lists every setting.") from error


def with_hfov(settings: Settings, hfov_deg: float | None) -> Settings:
    """The settings with the command line's field of view, if it gave one."""
    if hfov_deg is None:
        return settings
    try:
        camera = msgspec.convert(
            msgspec.to_builtins(settings.camera) | {"hfov_deg": hfov_deg}, CameraSettings
        )
    except msgspec.ValidationError as error:
        raise SettingsError(
            f"--hfov {hfov_deg:g} cannot be used: {explain(error, CameraSettings)}."
        ) from error
    return msgspec.structs.replace(settings, camera=camera)
