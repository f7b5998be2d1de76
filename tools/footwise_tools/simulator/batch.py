"""Runs many walks, saving each as it ends."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import cv2
import msgspec
import numpy as np

import footwise
from footwise.capture.images import list_images, read_image
from footwise.lines import result_line
from footwise.output.track import SoundTrack
from footwise.ownership import writing
from footwise.settings import Settings
from footwise.vision.model import load_model
from footwise_tools import simulator
from footwise_tools.common.movie import MovieWriter
from footwise_tools.common.overlay import draw_result
from footwise_tools.common.saving import save_bytes, save_json, save_picture
from footwise_tools.common.task_cache import code_digest
from footwise_tools.common.workers import in_parallel
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.kinds import CueSource, Family, Kind, Light
from footwise_tools.simulator.results import plots
from footwise_tools.simulator.results.record import WalkRecord, load_record, record_of
from footwise_tools.simulator.results.summary import Summary, as_text, summarise
from footwise_tools.simulator.textures.faces import Image
from footwise_tools.simulator.textures.materials import TILE_TEXELS, from_photo
from footwise_tools.simulator.walk import SimulatedWalk, WalkMoment

MOST_PHOTOS = 200
_TRACE, _SUMMARY = "trace", "summary"  # kinds of output


@dataclass(frozen=True, slots=True)
class WalkBatch:
    out: Path
    guides: Sequence[CueSource]
    settings: Settings
    family: Family = Family.DEVELOPMENT
    fps: float = 30.0
    lens_deg: int | None = None
    model: Path | None = None
    photos: Sequence[Image] = ()
    resume: bool = False
    trace: bool = False
    video: bool = False
    as_told: bool = False
    light: Light | None = None

    def conditions(self) -> dict[str, object]:
        return {
            "family": self.family.value,
            "fps": self.fps,
            "lens_deg": self.lens_deg,
            "as_told": self.as_told,
            "light": self.light,
            "model_sha256": load_model(self.model).sha256,
            "photos_sha256": _digest(b"".join(photo.tobytes() for photo in self.photos))
            if self.photos
            else None,
            "wearer": self.settings.wearer,
            "guidance": self.settings.guidance,
        }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def read_photos(folder: Path) -> list[Image]:
    """Tiles made from the folder's first photos."""
    return [from_photo(read_image(path, TILE_TEXELS)) for path in list_images(folder)[:MOST_PHOTOS]]


def _trace_line(walk: SimulatedWalk, moment: WalkMoment) -> bytes:
    line: dict[str, object] = {
        "truth": moment.stance,
        "pose": walk.pose,
        "pulse": moment.pulse,
        "mishap": moment.mishap,
    }
    if walk.result is not None:
        line |= {
            "aid": result_line(walk.result),
            "aid_pose": walk.result.motion.pose,
            "hazards": walk.result.hazards,
        }
    return msgspec.json.encode(line, enc_hook=lambda number: number.item()) + b"\n"


def _watch(walk: SimulatedWalk, batch: WalkBatch, stem: Path) -> None:
    """Runs the walk to its end, writing its trace and its video if they are wanted."""
    with ExitStack() as stack:
        trace = movie = None
        if batch.trace:
            trace = stack.enter_context(
                stack.enter_context(writing(stem.with_suffix(".jsonl"), _TRACE)).open("wb")
            )
        if batch.video and walk.guide.uses_camera:
            movie = stack.enter_context(MovieWriter(stem.with_suffix(".mp4"), batch.fps))
        sound = SoundTrack(batch.settings.sound) if movie else None
        for moment in walk:
            if trace:
                trace.write(_trace_line(walk, moment))
            if movie and sound and walk.result and walk.picture is not None:
                picture = draw_result(walk.picture, walk.result, walk.camera)
                movie.add(picture, walk.result.t_s)
                movie.add_sound(sound.add(walk.result.cue))
        if movie and sound:
            movie.add_sound(sound.finish())


def _walk_course(batch: WalkBatch, conditions: str, kind: Kind, seed: int) -> tuple[list[WalkRecord], bytes]:
    """Every guide's walk of one course, and the plot of one of them for the contact sheet."""
    cv2.setNumThreads(1)
    course, model, records = Course(kind, seed, batch.family, batch.photos), load_model(batch.model), []
    for guide in batch.guides:
        stem = batch.out / "walks" / f"{course.name}-{guide.value}"
        wanted = [".jsonl"] * batch.trace + [".mp4"] * (batch.video and guide.uses_camera)
        record = None
        if batch.resume and all(stem.with_suffix(suffix).exists() for suffix in wanted):
            record = load_record(stem.with_suffix(".json"), conditions)
        if record is None:
            walk = SimulatedWalk(
                course, guide, batch.fps, batch.lens_deg, batch.settings, model, batch.as_told, batch.light
            )
            _watch(walk, batch, stem)
            record = record_of(walk, conditions)
            record.save(stem.with_suffix(".json"))
        records.append(record)
    chart = plots.Chart(course.plan)
    strips = {record.guide: plots.strip(chart, record) for record in records}
    save_picture(np.vstack([plots.legend(), *strips.values()]), batch.out / "plots" / f"{course.name}.png")
    return records, cv2.imencode(".png", strips.get(CueSource.AIDED, strips[batch.guides[-1]]))[1].tobytes()


def run_batch(batch: WalkBatch, kinds: Sequence[Kind], seeds: Sequence[int], jobs: int = 1) -> Summary:
    conditions = batch.conditions()
    # The code is part of it, so that --resume never mixes the results of two versions.
    digest = _digest(msgspec.json.encode([conditions, batch.settings, code_digest(footwise, simulator)]))
    (batch.out / "walks").mkdir(parents=True, exist_ok=True)
    # Seed by seed, so that a run that is cut short has still seen every kind.
    tasks = [(batch, digest, kind, seed) for seed in seeds for kind in kinds]
    courses = in_parallel("Courses", _walk_course, tasks, jobs)
    courses.sort(key=lambda course: (kinds.index(course[0][0].kind), course[0][0].seed))

    summary = summarise([record for records, _ in courses for record in records], conditions)
    save_json(summary, batch.out / "summary.json")
    save_bytes(as_text(summary).encode(), batch.out / "summary.txt", _SUMMARY)
    for page, first in enumerate(range(0, len(courses), plots.SHEET_WALKS), 1):
        pngs = [np.frombuffer(png, np.uint8) for _, png in courses[first : first + plots.SHEET_WALKS]]
        sheet = plots.contact_sheet([np.asarray(cv2.imdecode(png, cv2.IMREAD_COLOR)) for png in pngs])
        save_picture(sheet, batch.out / f"sheet-{page}.png")
    return summary
