"""Teaches the first two thirds of each walk of 20 s or more. Is the rest better, and what was forgotten?"""

import resource
import tempfile
import time
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from unittest import mock

import av
import click
import cv2
import numpy as np
import torch

from footwise.capture.images import read_image
from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.errors import FootwiseError
from footwise.records import SceneClass
from footwise.resize import to_working_size
from footwise.vision.model import Model, load_model
from footwise.vision.network import OUTPUT_CELLS
from footwise_tools.export.model_file import save_model
from footwise_tools.files.movie import MovieWriter
from footwise_tools.network.checkpoint import Checkpoint
from footwise_tools.network.distillation import Regimen, distil
from footwise_tools.network.graph import import_student, with_student
from footwise_tools.network.labels import ANY_CLASS, STANDING, read_regions
from footwise_tools.network.lessons import make_lessons
from footwise_tools.network.recipe import shipped_recipe_folder
from footwise_tools.network.samples import Sample
from footwise_tools.outlines.dataset import find_sets
from footwise_tools.route.labelling import classes_of
from footwise_tools.route.safety import HAZARDS, Probe, SafetyCheck
from footwise_tools.route.teaching import RoutePlan, simulated_pictures, teach_route
from footwise_tools.route.tuning import part_way, shipped_teacher
from footwise_tools.route.words import summary_lines
from footwise_tools.walks.clips import find_clips
from footwise_tools.walks.scores import Run, score
from footwise_tools.walks.spans import HAZARD_LABELS
from footwise_tools.walks.trace import ON_COURSE, STOP, Tracer

SHORTEST_S, TAUGHT_SHARE = 20.0, 2 / 3
RUN_UPS_S = (
    4.0,
    6.0,
    8.0,
    10.0,
)  # one stop more or less moves a share by points, so the aid starts four times
LONG_FILM_S = 300.0
REGIONS_AT_S = 0.5
# A folder under paths/, the mask level of its hazard, the hazard, and the stride through its photos.
PHOTOS = (
    ("partial/stairs", 64, "stairs", 1),
    ("partial/zebra", 128, "roads", 3),
    ("train/rooms", 0, "obstacles", 6),
)


def length_s(clip: Path) -> float:
    with open_source(clip) as source:
        return (source.frame_count or 0) / source.fps


def first_part(clip: Path, copy: Path) -> Path:
    until_s = TAUGHT_SHARE * length_s(clip)
    with open_source(clip) as source, MovieWriter(copy, source.fps) as movie:
        for frame in source:
            if frame.t_s >= until_s:
                break
            movie.add(frame.picture, frame.t_s)
    return copy


def on_the_rest(clip: Path, models: Sequence[Model]) -> str:
    from_s = TAUGHT_SHARE * length_s(clip)
    cues: list[list[list[str]]] = [[[] for _ in RUN_UPS_S] for _ in models]
    with open_source(clip) as source:
        cores = [[Core(source.camera, model=model) for _ in RUN_UPS_S] for model in models]
        for frame in source:
            for its_cores, its_cues in zip(cores, cues, strict=True):
                for core, said, run_up_s in zip(its_cores, its_cues, RUN_UPS_S, strict=True):
                    if frame.t_s >= from_s - run_up_s:
                        said += [core.step(frame).cue.kind.value] * (frame.t_s >= from_s)
    shares = {kind: (np.array(cues) == kind).mean(axis=2) for kind in (ON_COURSE, STOP)}
    return " -> ".join(
        f"on course {course.mean():.0%} ({course.min():.0%} to {course.max():.0%}), stop {stop.mean():.0%}"
        for course, stop in zip(*shares.values(), strict=True)
    )


def real_probes(data: Path) -> Iterator[Probe]:
    """Photos with people's masks, and a frame of each street that has model-labelled regions."""
    for folder, level, hazard, stride in PHOTOS:
        for pair in find_sets([data / "paths" / folder])[0].pairs[::stride]:
            cells = cv2.resize(read_image(pair.mask)[..., 0], OUTPUT_CELLS, interpolation=cv2.INTER_NEAREST)
            hazards = {f"{hazard} in {Path(folder).name}": (cells == level, HAZARDS[hazard].taken_for)}
            yield Probe(to_working_size(read_image(pair.image)), hazards)
    for name, regions in read_regions(shipped_recipe_folder() / "regions.csv").items():
        if name.startswith("streets/learn"):
            allowed = np.full(OUTPUT_CELLS[::-1], ANY_CLASS, np.uint8)
            for region in (region for region in regions if region.from_s <= REGIONS_AT_S <= region.to_s):
                region.paint(allowed)
            with open_source(data / name) as source:
                picture = next(frame for frame in source if frame.t_s >= REGIONS_AT_S).picture.copy()
            is_road = allowed & ~np.uint8(STANDING) == 1 << SceneClass.ROAD
            yield Probe(picture, {"roads in streets": (is_road, HAZARDS["roads"].taken_for)})


def taken_for_path(model: Model, probes: Sequence[Probe]) -> str:
    cells: dict[str, list[bool]] = {}
    for probe in probes:
        classes = classes_of(model, probe.picture)
        for hazard, (is_it, wrong) in probe.hazards.items():
            cells.setdefault(hazard, []).extend((classes[wrong].sum(axis=0)[is_it] > 0.5).tolist())
    return ", ".join(f"{hazard} {np.mean(wrong):.1%}" for hazard, wrong in cells.items())


def on_streets(folder: Path, models: dict[str, Model], hazards_only: bool) -> Iterator[str]:
    runs: dict[str, list[Run]] = {name: [] for name in models}
    for clip in find_clips([folder]):
        if hazards_only and not any(span.label in HAZARD_LABELS for span in clip.spans):
            continue
        with open_source(clip.path) as source:
            frames = [source.frame(t_s, picture.copy()) for t_s, picture in source.pictures()]
        for name, model in models.items():
            core, tracer = Core(source.camera, model=model), Tracer(keeps_poses=False)
            for frame in frames:
                tracer.add(core.step(frame))
            runs[name].append((clip, tracer.trace()))
    scores = {name: score(its_runs) for name, its_runs in runs.items()}
    for name, own in scores.items():
        pairs = zip(scores["base"].hazards.each, own.hazards.each, strict=True)
        lost = sum(base.warned and not taught.warned for base, taught in pairs)
        line = (
            f"{name}: {own.hazards.warned} of {own.hazards.count} hazards warned, {lost} of the base's lost"
        )
        line += f", {own.hazards.reached_on_course} reached on course"
        for label, shares in () if hazards_only else own.shares.items():
            on_course, stop = (shares.cues.get(cue, 0) for cue in (ON_COURSE, STOP))
            line += f"; {label} on course {on_course:.1%}, stop {stop:.1%}"
        yield line


def careless_models(film: Path, base: Model, scratch: Path) -> Iterator[tuple[float, Model]]:
    """Tuned on the teacher's classes with no rehearsal and no caution, at three strengths."""
    with open_source(film) as source:
        pictures = [frame.picture.copy() for frame in source]
    samples, teacher = (
        [Sample.of(picture) for picture in pictures[:: len(pictures) // 16]],
        shipped_teacher(None),
    )
    lessons = make_lessons(samples, 1.0, lambda picture: (torch.from_numpy(teacher(picture)[0])[None], None))
    student = import_student(base)
    distil(student, lessons, Regimen(60, 8, 0, 5e-5, 1e-3), Checkpoint(scratch))
    for strength in (0.25, 0.5, 1.0):
        yield strength, with_student(base, part_way(import_student(base), student, strength), base.info)


def repeated(clip: Path, copy: Path) -> Path:
    """Five minutes of it, with its packets as they are, so that decoding costs what it would."""
    with av.open(str(clip)) as source, av.open(str(copy), "w") as film:
        stream = source.streams.video[0]
        own, ticks = film.add_stream_from_template(stream), stream.duration or 0
        for lap in range(int(LONG_FILM_S / (ticks * (stream.time_base or Fraction(1))))):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    packet.pts, packet.dts = packet.pts + lap * ticks, packet.dts + lap * ticks
                    packet.stream = own
                    film.mux(packet)
    return copy


def taught(film: Path, base: Model) -> Model | None:
    began_s = time.process_time()
    try:
        model, findings = teach_route([film], base, RoutePlan(film.stem))
        click.echo("\n".join(f"  {line}" for line in summary_lines(findings)))
    except FootwiseError as error:
        model = None
        click.echo(f"  Refused: {error}")
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    cpu_s = time.process_time() - began_s
    click.echo(f"  {length_s(film):.0f} s of film took {cpu_s:.0f} s of CPU; peak {peak_mb:.0f} MB.")
    return model


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "model_path", type=click.Path(path_type=Path), help="The base.")
@click.option("--only", metavar="NAME", help="One walk.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder for the taught models.")
@click.option("--streets", type=click.Choice(["none", "hazards", "all"]), default="hazards", help="Of check.")
@click.option("--careless", is_flag=True, help="Instead, try the safety check on badly tuned models.")
@click.option("--long", "is_long", is_flag=True, help="Instead, time five minutes of film, without bfloat16.")
def main(
    data: Path,
    model_path: Path | None,
    only: str | None,
    keep: Path | None,
    streets: str,
    careless: bool,
    is_long: bool,
) -> None:
    base, probes = load_model(model_path), list(real_probes(data))
    clips = [
        clip for clip in sorted((data / "walks").glob(f"{only or '*'}.mp4")) if length_s(clip) >= SHORTEST_S
    ]
    click.echo(f"The base takes for path: {taken_for_path(base, probes)}.")
    models = {"base": base}
    with tempfile.TemporaryDirectory() as folder:
        for clip in clips[:1] if is_long else clips:
            click.echo(clip.stem)
            film = (repeated if is_long else first_part)(clip, Path(folder) / clip.name)
            if careless:
                check = SafetyCheck(base, [], simulated_pictures(1), 0)
                for strength, bad in careless_models(film, base, Path(folder)):
                    verdict = "refused" if any(one.is_worse for one in check.mistakes(bad)) else "passed"
                    click.echo(
                        f"  At {strength}, {verdict} on simulated pictures: {taken_for_path(bad, probes)}."
                    )
                continue
            abilities = {} if is_long else torch.cpu.get_capabilities()
            with mock.patch("torch.cpu.get_capabilities", return_value=abilities):
                model = taught(film, base)
            if model:
                models[clip.stem] = model
                click.echo(f"  It takes for path: {taken_for_path(model, probes)}.")
            if model and keep:
                save_model(model, keep / f"{clip.stem}.onnx")
            if model and not is_long:
                click.echo(f"  The last third: {on_the_rest(clip, [base, model])}.")
    if streets != "none" and len(models) > 1:
        click.echo("\n".join(on_streets(data / "streets/check", models, streets == "hazards")))


if __name__ == "__main__":
    main()
