import os
from pathlib import Path

import click

from footwise_tools.options import FOLDER, FiniteRange, WholeRange, config_option, model_option
from footwise_tools.simulator.kinds import CueSource, Family, Kind, Light

_MOST_SEEDS = 200
_USUAL_GUIDES = (CueSource.UNAIDED, CueSource.PERFECT, CueSource.AIDED)


@click.command("simulate")
@click.option(
    "--out",
    type=FOLDER,
    default="footwise-simulation",
    show_default=True,
    metavar="DIR",
    help="Where to write.",
)
@click.option(
    "--kind",
    "kinds",
    type=click.Choice(Kind, case_sensitive=False),
    multiple=True,
    metavar="KIND",
    help=f"Repeat for more. Default: all of {', '.join(kind.value for kind in Kind)}.",
)
@click.option(
    "--seeds",
    "seed_count",
    type=WholeRange(1, _MOST_SEEDS),
    metavar="N",
    help="Walk this many seeds of each kind. Default: 1.",
)
@click.option(
    "--first-seed",
    type=WholeRange(0, 10**9),
    default=0,
    metavar="N",
    help="Where --seeds begins. Default: 0.",
)
@click.option(
    "--seed",
    "seeds",
    type=WholeRange(0, 10**9),
    multiple=True,
    metavar="N",
    help="Walk this seed. Repeat for more.",
)
@click.option(
    "--guide",
    "guides",
    type=click.Choice(CueSource, case_sensitive=False),
    multiple=True,
    help="Repeat for more. Default: unaided, perfect and aided.",
)
@click.option("--ablations", is_flag=True, help="Also walk without the priority map, gaze and parallax.")
@click.option(
    "--family",
    type=click.Choice(Family, case_sensitive=False),
    default="development",
    help="Never tune on the reported courses. Default: development.",
)
@click.option("--lens", type=click.Choice([66, 102]), help="Nominal field of view. Default: each in turn.")
@click.option(
    "--as-told", is_flag=True, help="The camera is just as the aid is told, with no rolling shutter."
)
@click.option(
    "--light", type=click.Choice(Light, case_sensitive=False), help="Default: dusk for one walk in five."
)
@click.option(
    "--fps", type=FiniteRange(10, 60), default=30.0, show_default=True, metavar="N", help="Frames a second."
)
@click.option("--photos", type=FOLDER, metavar="DIR", help="Photos of ground, to use as path and verge.")
@config_option
@model_option
@click.option("--jobs", type=WholeRange(1, 256), metavar="N", help="Processes. Default: one a core.")
@click.option(
    "--resume", is_flag=True, help="Keep walks that are already saved with the same options and code."
)
@click.option("--trace", is_flag=True, help="Write a line of JSON for each frame, with the truth.")
@click.option("--video", is_flag=True, help="Write a video of each aided walk.")
def command(
    out: Path,
    kinds: tuple[Kind, ...],
    seed_count: int | None,
    first_seed: int,
    seeds: tuple[int, ...],
    guides: tuple[CueSource, ...],
    ablations: bool,
    family: Family,
    lens: int | None,
    as_told: bool,
    light: Light | None,
    fps: float,
    photos: Path | None,
    config: Path | None,
    model: Path | None,
    jobs: int | None,
    resume: bool,
    trace: bool,
    video: bool,
) -> None:
    """Score the aid on simulated walks.

    A simulated blind walker follows the cues through a rendered world. The aid sees only its pictures, and
    is compared with no aid and with perfect cues.
    """
    if seeds and (seed_count or first_seed):
        raise click.UsageError("Give --seed, or --seeds and --first-seed, not both.")
    chosen = {*(guides or _USUAL_GUIDES), *(guide for guide in CueSource if ablations and guide.uses_camera)}
    if video and not any(guide.uses_camera for guide in chosen):
        raise click.UsageError("--video needs a walker with a camera; add --guide aided.")

    from footwise.settings import load_settings
    from footwise_tools.simulator.batch import WalkBatch, read_photos, run_batch
    from footwise_tools.simulator.results.summary import as_text

    ordered, tiles = [guide for guide in CueSource if guide in chosen], read_photos(photos) if photos else []
    settings = load_settings(config)
    batch = WalkBatch(
        out, ordered, settings, family, fps, lens, model, tiles, resume, trace, video, as_told, light
    )
    in_a_row = range(first_seed, first_seed + (seed_count or 1))
    courses = list(dict.fromkeys(kinds or Kind)), sorted(set(seeds or in_a_row))
    try:
        summary = run_batch(batch, *courses, jobs or os.cpu_count() or 1)
    except KeyboardInterrupt:
        click.echo(f"\nThe finished walks are in {out}; add --resume to carry on.", err=True)
        raise
    click.echo(as_text(summary))
    click.echo(f"Wrote summary.txt, summary.json, the contact sheets, plots and walks in {out}")
