"""A USB keypad or a headset's remote as the five buttons, through Linux's input events."""

import time
from collections import deque
from contextlib import suppress
from typing import Any

from footwise.errors import DeviceError

_SCAN_EVERY_S = 2.0
_BUSES = (0x03, 0x05)  # USB and Bluetooth; a Pi's HDMI port also claims to have keys
_PRESSED, _RELEASED = 1, 0
_MOST_WAITING = 20


class Keypad:
    """Every device that has any of the keys is read, so one can be plugged in during a walk."""

    def __init__(self, keys: dict[str, str]) -> None:
        try:
            import evdev
        except ImportError as error:
            raise DeviceError("A keypad needs evdev; run: sudo apt install python3-evdev") from error
        if unknown := [name for name in keys if name not in evdev.ecodes.ecodes]:
            raise DeviceError(f"There is no key {unknown[0]}; take names such as KEY_KP1 from evtest.")
        self._evdev = evdev
        self._buttons = {evdev.ecodes.ecodes[name]: button for name, button in keys.items()}
        self._devices: dict[str, Any] = {}  # None for one that is no keypad
        self._changes: deque[tuple[str, bool]] = deque(maxlen=_MOST_WAITING)
        self._down: set[str] = set()
        self._scan()

    def down(self) -> set[str]:
        """One change for each call, since a headset sends a press and its release at once."""
        if time.monotonic() - self._scanned_s > _SCAN_EVERY_S:
            self._scan()
        try:
            for device in filter(None, self._devices.values()):
                for event in iter(device.read_one, None):
                    is_change = event.type == self._evdev.ecodes.EV_KEY and event.value in (
                        _PRESSED,
                        _RELEASED,
                    )
                    if is_change and event.code in self._buttons:
                        self._changes.append((self._buttons[event.code], event.value == _PRESSED))
        except OSError as error:
            raise DeviceError("The keypad has been unplugged; plug it in again.") from error
        if self._changes:
            button, is_down = self._changes.popleft()
            self._down = self._down | {button} if is_down else self._down - {button}
        return self._down

    def close(self) -> None:
        for device in filter(None, self._devices.values()):
            with suppress(OSError):
                device.close()

    def _scan(self) -> None:
        self._scanned_s, paths = time.monotonic(), self._evdev.list_devices()
        self._devices = {path: device for path, device in self._devices.items() if device or path in paths}
        for path in set(paths) - self._devices.keys():
            with suppress(OSError):  # it went again
                self._devices[path] = self._open(path)
        if not any(self._devices.values()):
            raise DeviceError("No keypad or remote is found; plug one in, and join the group 'input'.")

    def _open(self, path: str) -> Any:
        device = self._evdev.InputDevice(path)
        keys = device.capabilities().get(self._evdev.ecodes.EV_KEY, ())
        if device.info.bustype in _BUSES and self._buttons.keys() & set(keys):
            return device
        device.close()
        return None
