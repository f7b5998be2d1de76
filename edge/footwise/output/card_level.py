"""The sound card's own volume, set through amixer.

ALSA starts a card that it has not seen at -20 dB, and then keeps whatever anyone last set. The loudest stop
could be lost in traffic, with nothing to show why.
"""

import os
import re
import subprocess
from typing import NamedTuple

from footwise.errors import DeviceError

_OUTPUT_CONTROLS = ("Master", "PCM", "Speaker", "Headphone", "Headset", "Line Out", "Digital", "Playback")
"""Never a microphone's, whose playback control would feed the street into the headphones."""
_TIMEOUT_S = 2.0
_CREDIBLE_BOTTOM_DB = -20.0
"""A true scale reaches below this. Some USB cards give their whole range as 0 to 0.39 dB, or -0.39 to 0."""


class CardLevel(NamedTuple):
    """One control, as it was read back."""

    control: str
    percent: int
    is_on: bool

    @property
    def is_silent(self) -> bool:
        return self.percent == 0 or not self.is_on


def set_card_level(output_name: str, level_db: float) -> list[CardLevel]:
    """Unmute the card behind PortAudio's output and set its volume, though never to its silent step.

    A sound server's volume is its desktop's, and is left alone.
    """
    if not (card := _card_of(output_name)):
        return []
    device = f"hw:{card}"
    listed, contents = _amixer(device, "scontrols") or "", _amixer(device, "contents") or ""
    controls = re.findall(rf"'(?:{'|'.join(_OUTPUT_CONTROLS)})',\d+", listed)
    return [level for control in controls if (level := _set(device, control, level_db, contents))]


def _set(device: str, control: str, level_db: float, contents: str) -> CardLevel | None:
    def change(how: str) -> None:
        _amixer(device, "sset", control, "playback", how)

    change("unmute")  # apart, since amixer reports success if either of two changes works
    has_true_scale = _bottom_db(contents, control) <= _CREDIBLE_BOTTOM_DB
    change(f"{level_db:g}dB" if has_true_scale else f"{100 * 10 ** (level_db / 60):.0f}%")
    if (level := _read(device, control)) and level.percent == 0:
        change("1%+")
        return _read(device, control)
    return level


def _bottom_db(contents: str, control: str) -> float:
    """The lowest level that the card states for this control, or 0 if it states none."""
    name = control.split("'")[1]
    entry = re.search(rf"name='{name}(?: Playback)? Volume'.*?(?=^numid|\Z)", contents, re.S | re.M)
    return min(map(float, re.findall(r"min=(-?[\d.]+)dB", entry[0] if entry else "")), default=0.0)


def _read(device: str, control: str) -> CardLevel | None:
    channels = re.findall(
        r": (?:Playback )?-?\d+ \[(\d+)%\]((?: \[\S+\])*)", _amixer(device, "sget", control) or ""
    )
    if not channels:
        return None
    is_on = not any("[off]" in rest for _, rest in channels)
    return CardLevel(control.split("'")[1], min(int(percent) for percent, _ in channels), is_on)


def _card_of(output_name: str) -> str | None:
    if direct := re.search(r"\(hw:(\d+),\d+\)$", output_name):
        return direct[1]
    if output_name in ("default", "sysdefault", "dmix"):
        # A server answers with a name such as "pulse", which is no card's.
        behind = re.match(r"Card \S+ '(.+?)'/", _amixer("default", "info") or "")
        return behind[1] if behind else None
    return None


def _amixer(device: str, *arguments: str) -> str | None:
    """What it printed, or None if it refused."""
    try:
        done = subprocess.run(
            ["amixer", "-D", device, "--", *arguments],
            capture_output=True,
            errors="replace",
            timeout=_TIMEOUT_S,
            env=os.environ | {"LC_ALL": "C"},
        )
    except FileNotFoundError as error:
        raise DeviceError("The sound card's volume needs amixer; run: sudo apt install alsa-utils") from error
    except subprocess.TimeoutExpired:
        return None
    return done.stdout if done.returncode == 0 else None
