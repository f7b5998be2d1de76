"""Measures the figures that run in minutes, and prints their tables.

DATA is the folder of real data. Name sections to run only those.
"""

import os
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, so that a section keeps to one core

import click
import cv2
from joblib import Parallel, delayed

from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.page import write_tables
from footwise_tools.bench.figures.tables import FigureTable

ALONE = (  # these are timed, or spread their own work over the cores
    "speed",
    "streets",
    "drawn",
    "simulated",
    "look-mode",
    "simulated-routes",
)
SIDE_BY_SIDE = (  # the longest first, so that the cores finish together
    "real-routes",
    "gaze",
    "attention",
    "rough-ground",
    "network",
    "names",
    "up",
    "path",
    "route-cost",
    "walls",
    "rotation",
)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@dataclass(frozen=True, slots=True)
class SectionOutcome:
    name: str
    took_s: float
    tables: list[FigureTable]
    failure: str = ""


def measure(name: str, data: RealData) -> SectionOutcome:
    cv2.setNumThreads(1)
    began_s = time.monotonic()
    try:
        tables = list(import_module(f"footwise_tools.bench.figures.{name.replace('-', '_')}").tables(data))
    except Exception:  # one section's failure must not cost the minutes that the others took
        return SectionOutcome(name, time.monotonic() - began_s, [], traceback.format_exc())
    return SectionOutcome(name, time.monotonic() - began_s, tables)


@click.command(help=__doc__)
@click.argument("folder", metavar="DATA", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice([*ALONE, *SIDE_BY_SIDE]))
@click.option("--page", type=_FILE, help="Also write each table between its markers in this page.")
@click.option("--yardstick", type=_FILE, help="A Python that has opencv-contrib, for the section 'speed'.")
@click.option("--jobs", type=click.IntRange(1), default=2, show_default=True, help="Cores to use.")
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Try the command out on N items of each set, with learning data in place of what is held out.",
)
def main(
    folder: Path,
    sections: tuple[str, ...],
    page: Path | None,
    yardstick: Path | None,
    jobs: int,
    sample: int | None,
) -> None:
    alone, others = ([name for name in some if name in (sections or some)] for some in (ALONE, SIDE_BY_SIDE))
    if "speed" in alone and not yardstick:
        raise click.UsageError("The section 'speed' needs --yardstick; 'make bench' sets one up.")
    data, failed = RealData(folder, yardstick, sample, jobs), []

    def side_by_side() -> Iterator[SectionOutcome]:
        parallel = Parallel(min(jobs, len(others) or 1), return_as="generator_unordered", batch_size=1)
        yield from parallel(delayed(measure)(name, replace(data, jobs=1)) for name in others)

    for outcome in chain((measure(name, data) for name in alone), side_by_side()):
        click.echo(f"## {outcome.name}, {outcome.took_s:.0f} s\n")
        for table in outcome.tables:
            click.echo(table.markdown() + "\n")
        if outcome.failure:
            click.echo(outcome.failure, err=True)
            failed.append(outcome.name)
        elif page:
            write_tables(page, outcome.tables, is_sample=bool(sample))
    if failed:
        raise click.ClickException(f"These sections failed, so their tables are old: {' '.join(failed)}.")


if __name__ == "__main__":
    main()
