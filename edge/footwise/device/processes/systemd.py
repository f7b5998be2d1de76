"""systemd's notification socket. Without one, this does nothing."""

import math
import os
import socket
from contextlib import suppress
from pathlib import Path

_PETS_A_PERIOD = 5


class Systemd:
    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._pet_every_s = float(os.environ.get("WATCHDOG_USEC", "inf")) / 1e6 / _PETS_A_PERIOD
        self._petted_s = -math.inf
        self.is_listening = bool(address)

    def notify(self, state: str) -> None:
        if self.is_listening:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
                sender.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)

    def note_outputs_are_up(self) -> None:
        """From now on the aid tells of its own end. Without this file, the unit's cannot-start.sh does."""
        if self.is_listening and (folder := os.environ.get("RUNTIME_DIRECTORY")):
            with suppress(OSError):
                Path(folder, "outputs-up").touch()

    def pet(self, now_s: float) -> None:
        if now_s - self._petted_s > self._pet_every_s:
            self._petted_s = now_s
            self.notify("WATCHDOG=1")
