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
    crossing: bool = False
    mounting: Mounting | None = None
    lens: LearnedLens | None = None
    hazards: bool = False
    talk: Talk = Talk.NORMAL


class ChoiceStore:
    """Saves on a thread, so that a stalled disk never holds up the supervisor."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "choices.json"
        self.choices = Choices()
        try:
            self.choices = msgspec.json.decode(self._path.read_bytes(), type=Choices)
        except FileNotFoundError:
            pass
        except (OSError, msgspec.DecodeError) as error:
            logger.warning("Starting with the usual choices, since %s cannot be read: %s", self._path, error)
        self._unsaved: SimpleQueue[Choices | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._save_each, name="choices", daemon=True)
        self._thread.start()

    def change(self, **fields: object) -> None:
        self.choices = msgspec.structs.replace(self.choices, **fields)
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
