"""Has the camera's own service restarted, on a board that has one.

A Jetson's Argus daemon can stay dead after an error or a crashed client, and no reopening helps. The aid has
no right to restart it, so it writes a file that a systemd path unit watches.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

EVERY_S = 10.0
"""Long enough for the service and then the camera to start."""


class CameraReset:
    def __init__(self) -> None:
        self._path = os.environ.get("FOOTWISE_CAMERA_RESET")
        self._asked_s, self._in_a_row = -math.inf, 0

    @property
    def may_help(self) -> bool:
        """Until one restart has had its time and failed. Then the cable is the likelier cause."""
        return self._path is not None and self._in_a_row < 2

    def ask(self, now_s: float) -> None:
        if self._path and now_s - self._asked_s >= EVERY_S:
            self._asked_s, self._in_a_row = now_s, self._in_a_row + 1
            with suppress(OSError):
                Path(self._path).write_text(f"{now_s}\n")  # under /run, so no disk is waited for

    def camera_works(self) -> None:
        self._in_a_row = 0
