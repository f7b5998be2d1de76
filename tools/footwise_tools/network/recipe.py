"""A training recipe: which pictures a model learns from, what their labels mean, and whom to credit."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from importlib import resources
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from joblib import Parallel, delayed

from footwise.capture.images import list_images, read_image
from footwise.capture.lens import camera_for
from footwise.capture.video import VideoFile
from footwise.errors import DataError
from footwise.records import Horizon
from footwise_tools.gaze.recipe import GazeSource
from footwise_tools.network.labels import ANY_CLASS, LEVEL, Region, class_set, narrowed, read_regions
from footwise_tools.network.samples import Sample, horizon_in
from footwise_tools.outlines.dataset import Pair, find_sets
from footwise_tools.outlines.masks import Value, listed, read_painting
from footwise_tools.recordings.video import VIDEO_SUFFIXES, videos_in
from footwise_tools.text.progress import progress
from footwise_tools.walks.survey.trail import find_trails

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]

MAX_PICTURES = 20_000  # they are held in memory, 0.9 MB each
FRAME_GAP_S = 0.25
_FEW_FILES = 16  # quicker to read than to start processes for
_CAMERA_HEIGHT_M = 1.5  # it only scales the filmer's trail, and the horizon does not depend on it
_UPHILL_SHARE = 0.1  # of the height; further above the horizon than this, nothing is footway or road


class Source(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    folder: str
    """Under the data folder. It holds videos, or images/ and perhaps masks/."""
    share: Share
    """Of the pictures in each training step."""
    credit: str
    terms: str
    masks: dict[int, str] = {}
    """The classes that each grey level of its masks allows."""
    leave_out: tuple[str, ...] = ()
    """Patterns of file names that are kept for measuring."""
    leave_out_every: Annotated[int, msgspec.Meta(ge=2)] | None = None
    """Also keep the first file, and every so many after it."""
    sloping: tuple[str, ...] = ()
    """Patterns of videos in which the filmer climbs or descends, so their trail does not give the horizon."""

    def __post_init__(self) -> None:
        for words in self.masks.values():
            class_set(words)

    def kept(self, files: Sequence[Path]) -> list[Path]:
        every = self.leave_out_every
        return [
            file
            for index, file in enumerate(files)
            if not (every and index % every == 0) and not _matches(file, self.leave_out)
        ]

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


def read_sources(recipe: TrainingRecipe, recipe_folder: Path, data: Path) -> list[list[Sample]]:
    """The samples of each of the recipe's sources."""
    regions = read_regions(recipe_folder / "regions.csv")
    if absent := [
        name for name in (*(s.folder for s in recipe.sources), *regions) if not (data / name).exists()
    ]:
        raise DataError(
            f"{data / absent[0]} does not exist, though the recipe names it; check the data folder."
        )
    sets: list[list[Sample]] = []
    for source in recipe.sources:
        files = source.kept(_files_in(data / source.folder))
        masks = {pair.image: pair.mask for pair in source.kept_pairs(data)} if source.masks else {}
        jobs = (
            delayed(_read)(file, masks.get(file), source, regions.get(file.relative_to(data).as_posix(), []))
            for file in files
        )
        sets.append([])
        read = Parallel(-1 if len(files) > _FEW_FILES else 1, return_as="generator")(jobs)
        for samples in progress(read, f"Reading {source.folder}", len(files)):
            sets[-1] += samples
            if sum(map(len, sets)) > MAX_PICTURES:
                raise DataError(f"The recipe has over {MAX_PICTURES:,} pictures; leave some out.")
        if not sets[-1]:
            raise DataError(
                f"{data / source.folder} has no video or images/ to learn from; check the recipe."
            )
    return sets


def _files_in(folder: Path) -> list[Path]:
    if (folder / "images").is_dir():
        return list_images(folder / "images")
    return videos_in(folder)


def _matches(file: Path, patterns: Sequence[str]) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in patterns)


def _read(file: Path, mask: Path | None, source: Source, regions: Sequence[Region]) -> list[Sample]:
    if file.suffix.lower() in VIDEO_SUFFIXES:
        timed = list(_frames(file, {} if _matches(file, source.sloping) else trail_horizons(file)))
    else:
        timed = [(0.0, Sample.of(read_image(file), _allowed_by(mask, source.masks) if mask else None))]
    for t_s, sample in timed:
        for region in regions:
            if region.from_s <= t_s <= region.to_s:
                region.paint(sample.allowed)
        if sample.horizon:
            high = sample.allowed[: max(int((min(sample.horizon) - _UPHILL_SHARE) * len(sample.allowed)), 0)]
            high[:] = narrowed(high, np.full_like(high, ANY_CLASS - LEVEL))
    return [sample for _, sample in timed]


def _allowed_by(mask: Path, meanings: Mapping[int, str]) -> np.typing.NDArray[np.uint8]:
    painting = read_painting(mask, meanings.keys())
    class_sets: dict[Value, int] = {level: class_set(words) for level, words in meanings.items()}
    if unknown := set(painting.values) - class_sets.keys():
        raise DataError(f"{mask} holds the level {listed(unknown)}; say in the recipe what it means.")
    return np.array([class_sets[value] for value in painting.values], np.uint8)[painting.indices]


def _frames(file: Path, horizons: Mapping[float, Horizon]) -> Iterator[tuple[float, Sample]]:
    with VideoFile(file) as video:
        due_s = 0.0
        for t_s, picture in video:
            if t_s >= due_s - 1e-3:
                due_s = (round(t_s / FRAME_GAP_S) + 1) * FRAME_GAP_S
                yield t_s, Sample.of(picture, horizon=horizons.get(t_s))


def trail_horizons(file: Path) -> dict[float, Horizon]:
    """By time. People walk along the ground, so their own trail shows which way is level."""
    with VideoFile(file) as video:
        return {
            t_s: horizon_in(trail.lens, rotation)
            for trail in find_trails(video, camera_for(video.width_px, video.height_px), _CAMERA_HEIGHT_M)
            for t_s, rotation in zip(trail.t_s.tolist(), trail.rotations, strict=True)
        }
