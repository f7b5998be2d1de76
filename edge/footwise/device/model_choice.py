"""Which model the wearable runs: the installed one, or the shipped one if that cannot be used."""

import logging
from dataclasses import dataclass
from pathlib import Path

from footwise.device.model_store import ModelStore
from footwise.errors import ModelError

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ModelChoice:
    path: Path | None = None
    words: str = ""  # for the start and the status; the shipped model needs none
    is_installed: bool = False


FALLBACK = ModelChoice(words="The installed model cannot be used, so the standard one is running.")


def installed_model(state_folder: Path) -> ModelChoice:
    store = ModelStore(state_folder)
    try:
        path = store.active_path()
        return ModelChoice(path, f"Model {store.history()[0].name}.", True) if path else ModelChoice()
    except ModelError as error:
        logger.warning("%s", error)
        return FALLBACK
