"""Names of files and people: matching them as people mean them, and keeping them out of what gets shared."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path


def folded(name: str) -> str:
    """Without its letter case, and in one Unicode form: a Mac stores an accent apart from its letter."""
    return unicodedata.normalize("NFC", name.casefold())


def as_stored(path: Path) -> Path:
    """The path as the disk spells it, which may be in another case or Unicode form."""
    if path.exists() or not (folder := as_stored(path.parent)).is_dir():
        return path
    alike = [child for child in folder.iterdir() if folded(child.name) == folded(path.name)]
    return alike[0] if len(alike) == 1 else folder / path.name


@dataclass
class Aliases:
    """Numbers that stand for names in models and results. Folders are often named after people."""

    keep_names: bool = False
    _given: dict[str, dict[str, str]] = field(default_factory=dict)

    def of(self, kind: str, name: str) -> str:
        """Such as "recording 3", counted in the order of first asking."""
        given = self._given.setdefault(kind, {})
        return name if self.keep_names else given.setdefault(name, f"{kind} {len(given) + 1}")
