from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise_tools.common.private import owner_only
from footwise_tools.common.wording import counted, length, printable
from footwise_tools.options import FiniteRange, log_argument, number_option, path_option

if TYPE_CHECKING:
    from footwise.fieldlog.reader import WalkReader


@click.group("logs")
def command() -> None:
    """List, check, repair, collect and export field logs.

    LOG is a log folder, a folder of those, or one walk.
    """


@command.command("list")
@log_argument
def list_walks(log: Path) -> None:
    """Describe each walk in a line, oldest first."""
    from footwise_tools.logs.upkeep import describe

    for walk in _walks(log):
        _say(walk, describe(walk))


@command.command()
@log_argument
def check(log: Path) -> None:
    """Say what each walk has lost. Exits with 1 if any has."""

    walks = _walks(log)
    for walk in walks:
        _say(walk, _checked(walk))
    if any(walk.loss for walk in walks):
        raise SystemExit(1)


@command.command()
@log_argument
@owner_only()
def repair(log: Path) -> None:
    """Rewrite broken files so that any MCAP tool opens them."""
    from footwise_tools.logs import upkeep

    for walk in _walks(log):
        _say(walk, f"{upkeep.repair(walk)} {_checked(walk)}")


@command.command()
@log_argument
@path_option("--out", required=True, metavar="DIR", help="Where the copies go.")
@owner_only()
def collect(log: Path, out: Path) -> None:
    """Copy walks, and let the disk cap drop their trials."""
    from footwise_tools.logs import upkeep

    for walk in _walks(log):
        _say(walk, upkeep.collect(walk, out))


@command.command()
@log_argument
@path_option("--out", required=True, metavar="DIR", help="Where the tables and pictures go.")
@path_option("--observer", metavar="CSV", help="Merge an observer's events into events.csv.")
@number_option("--every", FiniteRange(0), "S", default=1.0, help="Between pictures. Default: 1.")
@owner_only()
def export(log: Path, out: Path, observer: Path | None, every: float) -> None:
    """Write CSV tables, and any pictures, ready to outline."""
    from footwise_tools.logs.export import export_pictures, export_tables
    from footwise_tools.logs.words import loss_sentences

    walks, observations = _walks(log), {}
    if observer is not None:
        from footwise_tools.logs.observer import read_observations
        from footwise_tools.logs.summary import WalkSummary

        observed = read_observations(observer, [WalkSummary(walk) for walk in walks])
        observations = {summary.walk: events for summary, events in observed.items()}
    for path in export_tables(walks, out, observations, spare=observer):
        click.echo(f"Wrote {path}")
    for walk in walks:
        if walk.loss:
            _say(walk, " ".join(loss_sentences(walk)))
    if count := export_pictures([walk for walk in walks if walk.photo_spans], out, every):
        click.echo(
            f"Wrote {counted(count, 'picture')} in {out / 'images'}. Paint each path white on black, "
            f"save it as {out / 'masks' / 'NAME.png'}, delete the pictures that you skip, "
            f"then run 'footwise train' on {out}."
        )


def _checked(walk: "WalkReader") -> str:

    from footwise.fieldlog.schema import Photo, Step
    from footwise_tools.logs.words import loss_sentences

    counts = Counter(map(type, walk.records(photos=True)))
    held = f"{counted(counts[Step], 'frame')} and {counted(counts[Photo], 'picture')}"
    losses = loss_sentences(walk) or ["Nothing is lost."]
    return " ".join([f"{held} over {length(walk.duration_s)}.", *losses])


def _say(walk: "WalkReader", text: str) -> None:

    click.echo(printable(f"{walk.name}: {text}"))


def _walks(log: Path) -> "list[WalkReader]":
    from footwise.fieldlog.reader import find_walks

    return find_walks(log)
