"""The models installed on a device: the one in use, and those to roll back to.

Files are named by their hash and the list is replaced in one step, so a power cut leaves the old model or
the new one. This module runs no model, so the supervisor may import it.
"""

import hashlib
from pathlib import Path
from typing import Annotated

import msgspec

from footwise.errors import ModelError
from footwise.files import replacing

FORMAT = 1
KEPT_MODELS = 5


class Installed(msgspec.Struct, frozen=True):
    name: str
    sha256: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]


class _Index(msgspec.Struct, frozen=True):
    format: int
    models: tuple[Installed, ...] = ()  # the one in use comes first


class ModelStore:
    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "models"
        self._index_path = self.folder / "installed.json"

    def history(self) -> tuple[Installed, ...]:
        """Newest first. With none, the shipped model is in use."""
        try:
            index = msgspec.json.decode(self._index_path.read_bytes(), type=_Index)
        except FileNotFoundError:
            return ()
        except PermissionError as error:
            raise ModelError(f"This user may not read {self.folder}; run the command with sudo.") from error
        except (OSError, msgspec.DecodeError) as error:
            raise ModelError(f"{self._index_path} cannot be read; run: footwise model reset") from error
        if index.format > FORMAT:
            raise ModelError(f"{self._index_path} needs a newer Footwise; or run: footwise model reset")
        return index.models

    def active_path(self) -> Path | None:
        """What to give `load_model`: None is the shipped model."""
        history = self.history()
        if not history:
            return None
        if not self._is_whole(history[0]):
            raise ModelError(f"The model {history[0].name} is damaged; run: footwise model rollback")
        return self._path(history[0])

    def install(self, content: bytes, name: str) -> None:
        """Put a model in use. The caller has checked that it runs."""
        model = Installed(name, hashlib.sha256(content).hexdigest())
        earlier = [other for other in self.history() if other.sha256 != model.sha256]
        with replacing(self._path(model)) as scratch:
            _write_for_all(scratch, content)
        self._save((model, *earlier)[:KEPT_MODELS])

    def roll_back(self) -> None:
        """Go back to the last whole model before this one, or else to the shipped one."""
        history = self.history()
        if not history:
            raise ModelError("The shipped model is in use, so there is nothing to roll back.")
        self._save(tuple(filter(self._is_whole, history[1:])))

    def reset(self) -> None:
        """Go back to the shipped model."""
        self._save(())

    def _save(self, models: tuple[Installed, ...]) -> None:
        with replacing(self._index_path) as scratch:
            _write_for_all(scratch, msgspec.json.encode(_Index(FORMAT, models)))
        for unused in set(self.folder.glob(f"{'[0-9a-f]' * 64}.onnx")) - set(map(self._path, models)):
            unused.unlink()

    def _path(self, model: Installed) -> Path:
        return self.folder / f"{model.sha256}.onnx"

    def _is_whole(self, model: Installed) -> bool:
        try:
            return hashlib.sha256(self._path(model).read_bytes()).hexdigest() == model.sha256
        except OSError:
            return False


def _write_for_all(path: Path, content: bytes) -> None:
    """The service's user must be able to read what root installs, whatever root's umask."""
    path.write_bytes(content)
    path.chmod(0o644)
    path.parent.chmod(0o755)
