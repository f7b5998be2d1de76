"""Where the device keeps what must outlive a power cut."""

import os
from pathlib import Path

from footwise.routes.store import RouteStore
from footwise.settings import Settings
from footwise.settings.device import DeviceSettings


def state_folder(settings: DeviceSettings) -> Path:
    folder = settings.state_folder or os.environ.get("STATE_DIRECTORY") or "~/.local/state/footwise"
    return Path(folder).expanduser()


def route_store(settings: DeviceSettings) -> RouteStore:
    return RouteStore(state_folder(settings))


def log_folder(settings: Settings) -> Path:
    folder = settings.log.folder
    return Path(folder).expanduser() if folder else state_folder(settings.device) / "logs"
