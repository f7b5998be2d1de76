"""The files that a command is asked to write."""

import os
from dataclasses import astuple, dataclass
from pathlib import Path

from footwise.errors import FootwiseError
from footwise.ownership import CARD, MODEL, refuse_foreign


@dataclass(frozen=True, slots=True)
class OutputFiles:
    jsonl: Path | None = None
    wav: Path | None = None
    video: Path | None = None
    log: Path | None = None

    def paths(self) -> list[Path]:
        return [path for path in astuple(self) if path]

    def refuse_to_overwrite(self, *inputs: Path | None) -> None:
        taken = {path.resolve() for path in inputs if path}
        for path in self.paths():
            if path.resolve() in taken:
                raise FootwiseError(f"This run already uses {path}; give each output a name of its own.")
            taken.add(path.resolve())


def check_output(path: Path | None, kind: str, *suffixes: str) -> None:
    """Refuse now what could not be written after minutes of work."""
    if path is None:
        return
    if path.is_dir():
        raise FootwiseError(f"{path} is a folder; name a file to write.")
    if path.exists() and not path.is_file():
        return
    if suffixes and path.suffix.lower() not in suffixes:
        raise FootwiseError(f"Cannot write {path}; end the name with {suffixes[0]}.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise FootwiseError(f"Cannot write in {folder}; choose another folder for {path.name}.")
    refuse_foreign(path, kind)


def card_path(model_path: Path) -> Path:
    return model_path.with_suffix(".card.md")


def check_model_output(path: Path) -> None:
    check_output(path, MODEL, ".onnx")
    check_output(card_path(path), CARD)
