from pathlib import Path
from typing import Any

import click

from footwise.errors import DataError
from footwise_tools.common.names import Aliases
from footwise_tools.common.outputs import card_path, check_model_output
from footwise_tools.options import PATH, count_option, flag, model_out_option, path_option
from footwise_tools.training.gaze.options import (
    LearningOptions,
    learning_options,
    recording_options,
    split_data,
)

_FIRST_FORMAT_WITH_INNER_MAPS = 2  # which the priority heads read


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=PATH)
@model_out_option
@click.option("--name", help="What the aid calls the model. Default: the file's name.")
@path_option("--base", help="The model to start from. Default: the shipped one.")
@path_option("--notes", help="Markdown to add to the card, such as credits.")
@count_option("--steps", 1, help="Outlines: how long to train.")
@flag("--centre-prior", help="Gaze: also weigh the priority map by where people look most.")
@recording_options
@learning_options
def command(
    data: tuple[Path, ...],
    out: Path,
    name: str | None,
    base: Path | None,
    notes: Path | None,
    steps: int | None,
    centre_prior: bool,
    **shared: Any,
) -> None:
    """Train a model on path outlines or gaze.

    Each DATA is a folder of outlines (images/ and masks/), of stills (images/ and fixations.csv), an eye
    tracker's recording, a video with a table of gaze, or a folder of those. Outlines teach the path. Gaze
    teaches the priority map and leaves the path exactly as it was.
    """
    from footwise.vision.model import FORMAT, load_model
    from footwise_tools.training.export.model_file import save_model
    from footwise_tools.training.gaze.training import train_on_gaze

    options, name = LearningOptions(**shared), name or out.stem
    check_model_output(out)
    outlines, gaze = split_data(data)
    if (steps or options.path_value or options.ignore_value) and not outlines:
        raise click.UsageError("--steps, --path-value and --ignore-value need path outlines.")
    if centre_prior and not gaze:
        raise click.UsageError("--centre-prior needs gaze.")
    remarks, model = _read_notes(notes), load_model(base)
    if model.info.format < (FORMAT if outlines else _FIRST_FORMAT_WITH_INNER_MAPS):
        click.echo(f"The network of {base} is too old to build on, so the shipped one is used.", err=True)
        model = load_model()
    if outlines:  # before any slow reading, in case the training extra is missing
        from footwise_tools.training.network.checkpoint import Checkpoint
        from footwise_tools.training.network.training import TrainingRun, train_outlines

        sets = options.outline_sets(outlines)
    corpus, cache = options.read(gaze) if gaze else (None, None)  # a fault in it must cost no training
    if outlines:
        run, aliases = TrainingRun(Checkpoint.beside(out), options.seed, steps), Aliases(options.keep_names)
        model = train_outlines(sets, name, run, model, "" if gaze else remarks, aliases)
    if corpus and cache:
        model, lines = train_on_gaze(corpus, model, name, remarks, options.fit_options(), centre_prior, cache)
        click.echo("\n".join(lines))
    save_model(model, out)
    if outlines:
        run.checkpoint.discard()
    click.echo(f"Wrote {out} and {card_path(out)}", err=True)


def _read_notes(path: Path | None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text; save it again as UTF-8.") from error
