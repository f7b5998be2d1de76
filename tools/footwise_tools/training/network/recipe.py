"""A training recipe: which pictures a model learns from, what their labels mean, and whom to credit."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from importlib import resources
from pathlib import Path
from typing import Annotated

import msgspec

from footwise.errors import DataError
from footwise_tools.training.gaze.recipe import GazeSource
from footwise_tools.training.network.labels import class_set
from footwise_tools.training.outlines.dataset import Pair, find_sets

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

MAX_PICTURES = 50_000  # they are held in memory, up to 0.7 MB each


class Annotations(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A publisher's boxes or polygons. Each picture's file has its name, and its place under `folder`."""

    folder: str
    """From the source's folder, as a relative path."""
    boxes: dict[int, str] = {}
    """The classes in the middle of each number's boxes, in YOLO's text files."""
    polygons: dict[str, tuple[int, ...]] = {}
    """The numbers of each class in MiniPlaces' XML files. A number that is not listed is a thing."""
    only: bool = False
    """Leave out the pictures that have no such box or polygon."""


class Source(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    folder: str
    """Under the data folder. It holds videos, or images/ and perhaps masks/, unless `files` is given."""
    share: Share
    """Of the pictures in each training step."""
    teacher_share: Share | None = None
    """The same, when the teacher's head is fitted."""
    credit: str
    terms: str
    repository: str = ""
    commit: str = ""
    """With these, the first part of `folder` is a clone of that repository, at that commit."""
    files: tuple[str, ...] = ()
    """Patterns of the pictures' paths, from the folder."""
    masks: dict[int, str] = {}
    """The classes that each grey level of its masks allows."""
    annotations: Annotations | None = None
    holds: dict[str, str] = {}
    """The classes that pictures may hold, by patterns of their paths. A space separates patterns."""
    leave_out: tuple[str, ...] = ()
    """Patterns of the names of files that are kept for measuring, or are of no use."""
    leave_out_every: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """Also keep the first file for measuring, and every so many after it."""
    most: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """Of the other files, take no more than this many, evenly spaced."""
    aspect: Annotated[float, msgspec.Meta(ge=0.25, le=4)] | None = None
    """The usual width over height, for pictures that their publisher stretched square."""
    patches: Annotated[int, msgspec.Meta(ge=16, le=2000)] | None = None
    """How many the teacher cuts a picture into. More find thinner poles, and take longer."""
    sloping: tuple[str, ...] = ()
    """Patterns of videos in which the filmer climbs or descends, so their trail does not show level."""

    def __post_init__(self) -> None:
        marks = self.annotations or Annotations(folder="")
        for words in (*self.masks.values(), *self.holds.values(), *marks.boxes.values(), *marks.polygons):
            class_set(words)

    @property
    def full_credit(self) -> str:
        return f"{self.credit}, through {self.repository} at {self.commit}" if self.commit else self.credit

    def kept(self, files: Sequence[Path]) -> list[Path]:
        every = self.leave_out_every
        kept = [
            file
            for index, file in enumerate(files)
            if not (every and index % every == 0) and not matches(file.name, self.leave_out)
        ]
        count = min(self.most or len(kept), len(kept))
        return [kept[index * len(kept) // count] for index in range(count)]

    def kept_pairs(self, data: Path) -> list[Pair]:
        pairs = {pair.image: pair for pair in find_sets([data / self.folder])[0].pairs}
        return [pairs[image] for image in self.kept(list(pairs))]


class TrainingRecipe(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    name: str
    steps: Annotated[int, msgspec.Meta(ge=1)]
    batch: Annotated[int, msgspec.Meta(ge=2, le=1024)]
    simulated_share: Share
    simulated_pictures: Annotated[int, msgspec.Meta(ge=1, le=MAX_PICTURES)]
    sources: Annotated[tuple[Source, ...], msgspec.Meta(min_length=1)]
    keep_apart: tuple[str, ...] = ()
    """Folders of photos that are used for measuring. A repository's copy of one is not learned from."""
    gaze: tuple[GazeSource, ...] = ()
    """What the priority heads learn from. With none, they imitate the shipped model's."""
    gaze_notes: str = ""
    notes: str = ""
    """Both are Markdown for the card."""


def shipped_recipe_folder() -> Path:
    return Path(str(resources.files("footwise_models") / "recipe"))


def read_recipe(folder: Path) -> TrainingRecipe:
    path = folder / "recipe.toml"
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=TrainingRecipe)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DataError(f"{path} cannot be used ({error}); compare it with the shipped recipe.") from error


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
