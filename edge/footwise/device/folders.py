"""Where the device keeps what must outlive a power cut."""

import os
from pathlib import Path

from footwise.settings.device import DeviceSettings


def state_folder(settings: DeviceSettings) -> Path:
    folder = settings.state_folder or os.environ.get("STATE_DIRECTORY") or "~/.local/state/footwise"
    return Path(folder).expanduser()
