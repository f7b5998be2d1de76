"""The maps, the overlay and the spoken answer for still photos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import cv2
import numpy as np

from footwise.attention.answer import answer_for_photo
from footwise.capture.images import list_images, read_image
from footwise.capture.lens import camera_for
from footwise.errors import FootwiseError, SourceError
from footwise.ownership import MAPS, PICTURE, refuse_foreign, writing
from footwise.records import Picture, Scene, SceneClass, SceneKind
from footwise.resize import to_size, to_working_size
from footwise.settings import Settings
from footwise.vision.model import Model
from footwise.vision.scene import read_still
from footwise_tools.common.names import folded
from footwise_tools.common.overlay import draw_maps
from footwise_tools.trying.class_colours import draw_classes

MAX_OVERLAY_SIDE_PX = 1280
_DECODE_AT_LEAST_PX = 720


def output_names(sources: Sequence[Path], out: Path | None) -> dict[Path, str]:
    """Each photo's NAME. Photos that share a name get their folder or their suffix added to it."""
    if out and out.exists() and not out.is_dir():
        raise FootwiseError(f"{out} is a file; give --out a folder.")
    found: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise SourceError(f"{source} does not exist; check the name.")
        found.update(
            (photo.resolve(), photo) for photo in (list_images(source) if source.is_dir() else [source])
        )
    photos = list(found.values())
    stems = Counter(folded(photo.stem) for photo in photos)
    names: dict[Path, str] = {}
    taken = set(stems)
    for photo in photos:
        name = photo.stem
        if stems[folded(name)] > 1:
            name = f"{photo.absolute().parent.name}-{photo.stem}-{photo.suffix[1:]}"
            while folded(name) in taken:
                name += "_"
            taken.add(folded(name))
        names[photo] = name
        if out is None:
            continue
        if (out / f"{name}.png").resolve() in found:
            raise FootwiseError(
                f"An overlay would replace the photo {out / name}.png; give --out another folder."
            )
        refuse_foreign(out / f"{name}.npz", MAPS)
        refuse_foreign(out / f"{name}.png", PICTURE)
    return names


def predict_photo(model: Model, settings: Settings, photo: Path, out: Path | None, name: str) -> str:
    """Returns what the aid would say is ahead, and writes the maps and overlay if there is a folder."""
    picture = read_image(photo, _DECODE_AT_LEAST_PX)
    working = to_working_size(picture)
    camera = camera_for(picture.shape[1], picture.shape[0], settings.camera).resized(*working.shape[1::-1])
    scene = read_still(model, working, camera=camera)
    if out:
        _write_maps(picture, working, scene, out, name)
    return answer_for_photo(working, scene, camera, settings.wearer)


def _write_maps(picture: Picture, working: Picture, scene: Scene, out: Path, name: str) -> None:
    layers = {
        "priority": scene.priority,
        "foothold": scene.foothold,
        "boundary": scene.boundary,
        "path": scene.path,
    }
    layers |= {kind.name.lower(): scene.kinds[kind] for kind in SceneKind}
    # "road" and "other" are the broad classes, as they have always been.
    layers |= {member.name.lower(): scene.classes[member] for member in SceneClass}
    size_px = (working.shape[1] // 2, working.shape[0] // 2)
    maps: dict[str, object] = {key: cv2.resize(layer, size_px).clip(0, 1) for key, layer in layers.items()}
    if scene.up:
        maps |= {name: np.float32(value) for name, value in asdict(scene.up).items()}
    scale = min(MAX_OVERLAY_SIDE_PX / max(picture.shape[:2]), 1)
    shown = to_size(picture, *(max(round(side * scale), 1) for side in picture.shape[1::-1]))
    overlay = draw_maps(draw_classes(shown, scene.kinds), scene.priority, scene.path)
    with (
        writing(out / f"{name}.png", PICTURE) as overlay_file,
        writing(out / f"{name}.npz", MAPS) as maps_file,
    ):
        np.savez(maps_file, **maps)  # type: ignore[arg-type]
        overlay_file.write_bytes(cv2.imencode(".png", overlay)[1].tobytes())
