"""The buttons, as the supervisor keeps them: sampled, and opened again after a failure."""

import math
from contextlib import suppress

from footwise.device.controls.buttons import SAMPLE_S, Action, Buttons, Gestures, Held, open_buttons
from footwise.device.controls.keypad import Keypad
from footwise.errors import DeviceError
from footwise.settings.device import ButtonSettings

REOPEN_S = 2.0


class ButtonPanel:
    def __init__(self, settings: ButtonSettings) -> None:
        self.problem = ""
        self._settings = settings
        self._buttons: Buttons | Keypad | None = None
        self._gestures = Gestures()
        self._due_s = -math.inf if settings.fitted else math.inf
        self.actions(0.0)  # does the slow import before any loop

    @property
    def stuck(self) -> set[str]:
        return self._gestures.stuck

    def actions(self, now_s: float) -> list[Action | Held]:
        if now_s < self._due_s:
            return []
        try:
            self._buttons = self._buttons or open_buttons(self._settings)
            down = self._buttons.down()
        except DeviceError as error:
            self.close()
            self.problem, self._due_s, self._gestures = str(error), now_s + REOPEN_S, Gestures()
            return []
        self.problem, self._due_s = "", now_s + SAMPLE_S
        return self._gestures.actions(down, now_s)

    def close(self) -> None:
        buttons, self._buttons = self._buttons, None
        if buttons:
            with suppress(DeviceError):
                buttons.close()
