"""What the wearer has chosen, kept through a power cut. Mute is not kept: the aid never starts silent."""

import logging
import threading
from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

import msgspec
from msgspec import Meta

from footwise.cues import Talk
from footwise.device.sensors.learned_lens import LearnedLens
from footwise.errors import FootwiseError
from footwise.files import replacing

_CLOSE_WAIT_S = 1.0

logger = logging.getLogger(__name__)


class Mounting(msgspec.Struct, frozen=True):
    pitch_deg: Annotated[float, Meta(ge=-70, le=10)]
    instead_of_deg: float  # the setting at the time: once that is edited, it wins again


class Choices(msgspec.Struct, frozen=True):
    """A later version may add fields. It must not rename one or change its meaning."""

    format: int = 1
    volume: Annotated[float, Meta(ge=0.05, le=1)] | None = None
    look: bool = False
    mounting: Mounting | None = None
    lens: LearnedLens | None = None
    hazards: bool = False
    talk: Talk = Talk.NORMAL


def _read(path: Path) -> Choices:
    """A field that cannot be read costs only itself."""
    try:
        saved = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    except FileNotFoundError:
        return Choices()
    except (OSError, ValueError, msgspec.DecodeError) as error:
        logger.warning("Starting with the usual choices, since %s cannot be read: %s", path, error)
        return Choices()
    good = {}
    for field in msgspec.structs.fields(Choices):
        try:
            if field.name in saved:
                good[field.name] = msgspec.json.decode(saved[field.name], type=field.type)
        except (ValueError, msgspec.DecodeError) as error:
            logger.warning(
                "Starting with the usual %s, since %s holds a bad one: %s", field.name, path, error
            )
    return Choices(**good)


class ChoiceStore:
    """Saves on a thread, so that a stalled disk never holds up the supervisor.

    A recording shows another camera on another walk. So it takes only the wearer's volume, and saves nothing.
    """

    def __init__(self, folder: Path, is_for_a_recording: bool = False) -> None:
        self._path, self._saves = folder / "choices.json", not is_for_a_recording
        saved = _read(self._path)
        self.choices = saved if self._saves else Choices(volume=saved.volume)
        self._unsaved: SimpleQueue[Choices | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._save_each, name="choices", daemon=True)
        self._thread.start()

    def change(self, **fields: object) -> None:
        self.choices = msgspec.structs.replace(self.choices, **fields)
        if self._saves:
            self._unsaved.put(self.choices)

    def close(self) -> None:
        self._unsaved.put(None)
        self._thread.join(_CLOSE_WAIT_S)

    def _save_each(self) -> None:
        for choices in iter(self._unsaved.get, None):
            try:
                with replacing(self._path) as scratch:
                    scratch.write_bytes(msgspec.json.encode(choices))
            except (OSError, FootwiseError) as error:
                logger.warning("Cannot save the wearer's choices in %s: %s", self._path, error)
