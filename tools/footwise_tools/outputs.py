"""The files that a run is asked to write."""

from dataclasses import astuple, dataclass
from pathlib import Path

from footwise.errors import FootwiseError


@dataclass(frozen=True, slots=True)
class Outputs:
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
