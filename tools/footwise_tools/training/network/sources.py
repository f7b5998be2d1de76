"""Reading the pictures and labels that a recipe names."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.capture.images import list_images, read_image
from footwise.capture.lens import camera_for
from footwise.capture.video import VideoFile
from footwise.errors import DataError
from footwise.records import Picture
from footwise_tools.common.folders import VIDEO_SUFFIXES, videos_in
from footwise_tools.common.progress import progress
from footwise_tools.training.network.annotations import allowed_by_mask, annotated_regions
from footwise_tools.training.network.checkpoint import Checkpoint
from footwise_tools.training.network.labels import ANY_CLASS, Region, class_set, narrowed, read_regions
from footwise_tools.training.network.recipe import MAX_PICTURES, Source, TrainingRecipe, matches
from footwise_tools.training.network.samples import Sample
from footwise_tools.trying.walks.survey.trail import find_trails

FRAME_GAP_S = 0.4
_DECODE_AT_LEAST_PX = 384
_CAMERA_HEIGHT_M = 1.5  # it only scales the filmer's trail, and its tilt does not depend on it
_THUMBNAIL_PX, _SAME_PHOTO = (16, 16), 0.93  # the correlation above which two are copies of one photo


def read_sources(
    recipe: TrainingRecipe, recipe_folder: Path, data: Path, checkpoint: Checkpoint
) -> list[list[Sample]]:
    """The samples of each of the recipe's sources."""
    regions = read_regions(recipe_folder / "regions.csv")
    remedies = {name: "check the data folder" for name in (*recipe.keep_apart, *regions) if "*" not in name}
    remedies = {source.folder: _remedy(source) for source in recipe.sources} | remedies
    for name, remedy in remedies.items():
        if not (data / name).exists():
            raise DataError(f"{data / name} does not exist, though the recipe names it; {remedy}.")
    measured = [
        _thumbnail(read_image(file)) for name in recipe.keep_apart for file in list_images(data / name)
    ]
    thumbnails = np.reshape(measured, (-1, np.prod(_THUMBNAIL_PX)))
    patterns = [name for name in regions if "*" in name]
    sets: list[list[Sample]] = []
    for source in recipe.sources:
        files = source.kept(files_of(source, data))
        masks = {pair.image: pair.mask for pair in source.kept_pairs(data)} if source.masks else {}
        sets.append([])
        for file in progress(files, f"Reading {source.folder}", len(files)):
            path = file.relative_to(data).as_posix()
            own = [region for name in patterns if matches(path, [name]) for region in regions[name]]
            own += regions.get(path, [])
            for sample in _read(file, masks.get(file), source, data, own, checkpoint):
                if not (source.commit and (thumbnails @ _thumbnail(sample.picture) > _SAME_PHOTO).any()):
                    sets[-1].append(sample)
            if sum(map(len, sets)) > MAX_PICTURES:
                raise DataError(f"The recipe has over {MAX_PICTURES:,} pictures; leave some out.")
        if not sets[-1]:
            raise DataError(f"{data / source.folder} has nothing to learn from; check the recipe.")
    return sets


def files_of(source: Source, data: Path) -> list[Path]:
    """Those that it learns from, and those that it leaves out."""
    folder, marks = data / source.folder, source.annotations
    if source.files:
        files = sorted({file for pattern in source.files for file in folder.glob(pattern)})
    else:
        files = list_images(folder / "images") if (folder / "images").is_dir() else videos_in(folder)
    return [file for file in files if not (marks and marks.only) or annotated_regions(marks, folder, file)]


def _remedy(source: Source) -> str:
    if not source.commit:
        return "check the data folder"
    return f"clone {source.repository} into the data folder, and check out {source.commit}"


def _thumbnail(picture: Picture) -> NDArray[np.float64]:
    """What is left once each row's mean is taken off, since most photos are light above and dark below."""
    grey = cv2.resize(picture, _THUMBNAIL_PX, interpolation=cv2.INTER_AREA).mean(axis=2)
    grey -= grey.mean(axis=1, keepdims=True)
    return np.asarray(grey.ravel() / (np.linalg.norm(grey) + 1e-6))


def _read(
    file: Path,
    mask: Path | None,
    source: Source,
    data: Path,
    regions: Sequence[Region],
    checkpoint: Checkpoint,
) -> Iterator[Sample]:
    folder = data / source.folder
    if file.suffix.lower() in VIDEO_SUFFIXES:
        timed = list(_frames(file, matches(file.name, source.sloping), checkpoint))
    else:
        allowed = allowed_by_mask(mask, source.masks) if mask else None
        timed = [(0.0, Sample.of(read_image(file, _DECODE_AT_LEAST_PX), allowed, aspect=source.aspect))]
    if source.annotations:
        regions = [*annotated_regions(source.annotations, folder, file), *regions]
    held = ANY_CLASS
    for patterns, words in source.holds.items():
        if matches(file.relative_to(folder).as_posix(), patterns.split()):
            held &= class_set(words)
    for t_s, sample in timed:
        for region in regions:
            if region.from_s <= t_s <= region.to_s:
                region.paint(sample.allowed)
        yield replace(sample, allowed=narrowed(sample.allowed, np.full_like(sample.allowed, held)))


def _frames(file: Path, slopes: bool, checkpoint: Checkpoint) -> Iterator[tuple[float, Sample]]:
    name = hashlib.sha256(file.read_bytes()).hexdigest()
    tilts = {} if slopes else checkpoint.cached(name, lambda: trail_tilts(file))
    with VideoFile(file) as video:
        due_s = 0.0
        for t_s, picture in video:
            if t_s >= due_s - 1e-3:
                due_s = (round(t_s / FRAME_GAP_S) + 1) * FRAME_GAP_S
                if t_s in tilts:
                    camera = Camera.from_hfov(video.width_px, video.height_px, tilts[t_s][0])
                    yield t_s, Sample.of(picture, None, camera, np.array(tilts[t_s][1]))
                else:
                    yield t_s, Sample.of(picture)


def trail_tilts(file: Path) -> dict[float, tuple[float, list[float]]]:
    """The field of view and the down direction, by time. The filmer's own trail shows what is level."""
    with VideoFile(file) as video:
        return {
            t_s: (trail.lens.hfov_deg, rotation[1].tolist())
            for trail in find_trails(video, camera_for(video.width_px, video.height_px), _CAMERA_HEIGHT_M)
            for t_s, rotation in zip(trail.t_s.tolist(), trail.rotations, strict=True)
        }
