"""What a long training has done so far, so that the same command can carry on after an interruption."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import torch

from footwise.files import replacing

Value = TypeVar("Value")

_OWN_NAME = re.compile(r"[0-9a-f]{32}\.pt")


class Checkpoint:
    """Each entry is named by a hash of all that it depends on, so a changed run never meets a stale one."""

    def __init__(self, folder: Path, depends_on: str = "") -> None:
        self.folder, self._depends_on = folder, depends_on

    @classmethod
    def beside(cls, model_path: Path) -> "Checkpoint":
        return cls(model_path.with_suffix(".checkpoint"))

    def given(self, *conditions: object) -> "Checkpoint":
        return Checkpoint(self.folder, self._depends_on + repr(conditions))

    def load(self, name: str) -> Any:
        path = self._path(name)
        return torch.load(path, map_location="cpu", weights_only=True) if path.exists() else None

    def save(self, name: str, value: object) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds maps of the user's pictures
        with replacing(self._path(name)) as scratch:
            torch.save(value, scratch)

    def cached(self, name: str, compute: Callable[[], Value]) -> Value:
        value: Value | None = self.load(name)
        if value is None:
            self.save(name, value := compute())
        return value

    def discard(self) -> None:
        for path in self.folder.glob("*.pt"):
            if _OWN_NAME.fullmatch(path.name):
                path.unlink()
        with suppress(OSError):  # it was never made, or it holds someone else's files
            self.folder.rmdir()

    def _path(self, name: str) -> Path:
        return self.folder / f"{hashlib.sha256((self._depends_on + name).encode()).hexdigest()[:32]}.pt"


def weights_digest(*networks: torch.nn.Module) -> str:
    hashed = hashlib.sha256()
    for values in (values for network in networks for values in network.state_dict().values()):
        hashed.update(values.cpu().numpy().tobytes())
    return hashed.hexdigest()
