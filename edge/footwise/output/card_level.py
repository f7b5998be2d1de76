"""The sound card's own volume, set through amixer.

ALSA starts a card that it has not seen at -20 dB, and then keeps whatever anyone last set. The loudest stop
could be lost in traffic, with nothing to show why.
"""

import os
import re
import subprocess

from footwise.errors import DeviceError

_OUTPUT_CONTROLS = ("Master", "PCM", "Speaker", "Headphone", "Headset", "Line Out", "Digital", "Playback")
"""Never a microphone's, whose playback control would feed the street into the headphones."""
_TIMEOUT_S = 2.0


def set_card_level(output_name: str, level_db: float) -> list[str]:
    """Unmute the card behind PortAudio's output, and return the controls that were set.

    A sound server's volume is its desktop's, and is left alone.
    """
    card = _card_of(output_name)
    listed = _amixer(f"hw:{card}", "scontrols") if card else None
    controls = re.findall(rf"'(?:{'|'.join(_OUTPUT_CONTROLS)})',\d+", listed or "")
    return [control.split("'")[1] for control in controls if _set(f"hw:{card}", control, level_db)]


def _set(device: str, control: str, level_db: float) -> bool:
    # Apart, since amixer reports success if either of two changes works.
    _amixer(device, "sset", control, "playback", "unmute")
    percent = 100 * 10 ** (level_db / 60)  # for a card that does not give its levels in dB
    levels = f"{level_db:g}dB", f"{percent:.0f}%"
    return any(_amixer(device, "sset", control, "playback", level) for level in levels)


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
