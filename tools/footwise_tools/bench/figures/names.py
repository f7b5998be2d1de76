"""Whether "What is ahead?" names stairs, doors and crossings in real photos, and only where they are."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from footwise.attention.answer import answer_for_photo
from footwise.capture.images import list_images, read_image
from footwise.capture.lens import camera_for
from footwise.records import Picture
from footwise.resize import to_working_size
from footwise.settings.walking import WearerSettings
from footwise.vision.model import Model, load_model
from footwise.vision.scene import read_still
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.network import walking_pictures
from footwise_tools.bench.figures.tables import FigureTable, Target, percent, share_of
from footwise_tools.training.network.annotations import annotated_regions
from footwise_tools.training.network.labels import class_set
from footwise_tools.training.network.recipe import Source, read_recipe, shipped_recipe_folder
from footwise_tools.training.network.sources import files_of

CROSSINGS, DOORS = "paths/partial/crossings", "DoorDetect-Dataset/images"
WITHOUT_STRIPES = ("180",)  # model-labelled, of the crossing photos that are left out


def answers(model: Model, pictures: Iterable[Picture]) -> list[str]:
    said = []
    for picture in map(to_working_size, pictures):
        camera = camera_for(*picture.shape[1::-1])
        said.append(answer_for_photo(picture, read_still(model, picture), camera, WearerSettings()))
    return said


def left_out(data: RealData, folder: str) -> tuple[Source, Sequence[Path]]:
    source = next(one for one in read_recipe(shipped_recipe_folder()).sources if one.folder == folder)
    files = files_of(source, data.folder) if (data.folder / folder).exists() else []
    return source, data.some(sorted(set(files) - set(source.kept(files))))


def door_photos(data: RealData) -> tuple[list[Path], list[Path]]:
    """Those of a room's door, and those of a refrigerator's alone."""
    source, files = left_out(data, DOORS)
    assert source.annotations
    regions = {file: annotated_regions(source.annotations, data.folder / DOORS, file) for file in files}
    doors = [file for file in files if any(one.classes == class_set("door") for one in regions[file])]
    return doors, [file for file in files if file not in doors]


def tables(data: RealData) -> Iterator[FigureTable]:
    model, part = load_model(), "learn" if data.sample else "check"
    down, up = (data.some(list_images(data.folder / f"stairs/{part}-{way}/images")) for way in ("down", "up"))
    stripes = [file for file in left_out(data, CROSSINGS)[1] if file.stem not in WITHOUT_STRIPES]
    top, foot, kerb, door, fridge = (
        answers(model, map(read_image, files)) for files in (down, up, stripes, *door_photos(data))
    )
    clear = answers(model, walking_pictures(data.check(), ("clear",)))
    rows = []
    for title, said, words, target in (
        ("From the top of stairs", top, "Stairs down", Target(at_least=0.8)),
        ("The same", top, "Stairs", None),
        ("The same", top, "Stairs up", None),
        ("The same", top, "clear", Target(at_most=1 / len(top))),
        ("From the foot of stairs", foot, "Stairs up", Target(at_least=0.85)),
        ("A zebra crossing", kerb, "Crossing", Target(at_least=0.8)),
        ("A room's door", door, "Door", Target(at_least=0.8)),
        ("A refrigerator", fridge, "Door", Target(at_most=0.02)),
        ("A clear way in a street", clear, "Stairs", Target(at_most=0.01)),
        ("The same", clear, "Crossing", Target(at_most=0.02)),
        ("The same", clear, "Door", Target(at_most=0.02)),
    ):
        count = sum(words in one for one in said)
        share = share_of(count, len(said))
        figure = f"{count} of {len(said)} ({percent(share)})"
        rows.append([title, f'"{words}"', target or "", target.judge(share, figure) if target else figure])
    yield FigureTable("names", ("Pictures", "The answer holds", "Target", "Footwise"), rows)
