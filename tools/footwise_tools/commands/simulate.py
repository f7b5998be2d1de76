import os
from pathlib import Path
from typing import Any

import click

from footwise_tools.options import (
    FiniteRange,
    choice_option,
    config_option,
    count_option,
    flag,
    folder_option,
    model_option,
    number_option,
)
from footwise_tools.simulator.kinds import CueSource, Family, Kind, Light

_MOST_SEEDS = 200
_ALL_KINDS = f"all of {', '.join(kind.value for kind in Kind)}"
_USUAL_GUIDES = (CueSource.UNAIDED, CueSource.PERFECT, CueSource.AIDED)


@click.command("simulate")
@folder_option("--out", default="footwise-simulation", show_default=True, help="Where to write.")
@choice_option("--kind", Kind, multiple=True, metavar="KIND", help=f"Repeat for more. Default: {_ALL_KINDS}.")
@count_option("--seeds", 1, _MOST_SEEDS, help="Walk this many seeds of each kind. Default: 1.")
@count_option("--first-seed", 0, 10**9, default=0, help="Where --seeds begins. Default: 0.")
@count_option("--seed", 0, 10**9, multiple=True, help="Walk this seed. Repeat for more.")
@choice_option(
    "--guide", CueSource, multiple=True, help="Repeat for more. Default: unaided, perfect and aided."
)
@flag("--ablations", help="Also walk without the priority map, gaze and parallax.")
@choice_option(
    "--family",
    Family,
    default="development",
    help="Never tune on the reported courses. Default: development.",
)
@choice_option("--lens", [66, 102], help="Nominal field of view. Default: each in turn.")
@flag("--as-told", help="The camera is just as the aid is told, with no rolling shutter.")
@choice_option("--light", Light, help="Default: dusk for one walk in five.")
@number_option("--fps", FiniteRange(10, 60), "N", default=30.0, show_default=True, help="Frames a second.")
@folder_option("--photos", help="Photos of ground, to use as path and verge.")
@config_option
@model_option
@count_option("--jobs", 1, 256, help="Processes. Default: one a core.")
@flag("--resume", help="Keep walks that are already saved with the same options and code.")
@flag("--trace", help="Write a line of JSON for each frame, with the truth.")
@flag("--video", help="Write a video of each aided walk.")
def command(
    out: Path,
    kind: tuple[Kind, ...],
    seeds: int | None,
    first_seed: int,
    seed: tuple[int, ...],
    guide: tuple[CueSource, ...],
    ablations: bool,
    lens: int | None,
    photos: Path | None,
    config: Path | None,
    jobs: int | None,
    **choices: Any,
) -> None:
    """Score the aid on simulated walks.

    A simulated blind walker follows the cues through a rendered world. The aid sees only its pictures, and
    is compared with no aid and with perfect cues.
    """
    if seed and (seeds or first_seed):
        raise click.UsageError("Give --seed, or --seeds and --first-seed, not both.")
    chosen = {*(guide or _USUAL_GUIDES), *(one for one in CueSource if ablations and one.uses_camera)}
    if choices["video"] and not any(one.uses_camera for one in chosen):
        raise click.UsageError("--video needs a walker with a camera; add --guide aided.")

    from footwise.settings import load_settings
    from footwise_tools.simulator.batch import WalkBatch, read_photos, run_batch
    from footwise_tools.simulator.results.summary import as_text

    guides, tiles = [one for one in CueSource if one in chosen], read_photos(photos) if photos else []
    batch = WalkBatch(out, guides, load_settings(config), lens_deg=lens, photos=tiles, **choices)
    in_a_row = range(first_seed, first_seed + (seeds or 1))
    courses = list(dict.fromkeys(kind or Kind)), sorted(set(seed or in_a_row))
    try:
        summary = run_batch(batch, *courses, jobs or os.cpu_count() or 1)
    except KeyboardInterrupt:
        click.echo(f"\nThe finished walks are in {out}; add --resume to carry on.", err=True)
        raise
    click.echo(as_text(summary))
    click.echo(f"Wrote summary.txt, summary.json, the contact sheets, plots and walks in {out}")
