from pathlib import Path
from typing import Any

import click

from footwise.errors import DataError
from footwise.ownership import PAGE
from footwise_tools.files.outputs import card_path, check_model_output, check_output
from footwise_tools.gaze.options import LearningOptions, learning_options, recording_options, split_data
from footwise_tools.options import PATH, WholeRange, backbone_options, model_out_option
from footwise_tools.text.names import Aliases

_OLD_BASE = "{} has a format 1 network, so tuning starts from the shipped one."


@click.command("train")
@click.argument("data", nargs=-1, required=True, type=PATH)
@model_out_option
@click.option("--name", help="What the aid calls the model. Default: the file's name.")
@click.option("--base", type=PATH, metavar="FILE", help="The model to start from. Default: the shipped one.")
@click.option("--notes", type=PATH, metavar="FILE", help="Markdown to add to the card, such as credits.")
@click.option(
    "--from-scratch", is_flag=True, help="Outlines: start from the public backbones, which takes far longer."
)
@click.option("--steps", type=WholeRange(1), metavar="N", help="Outlines: how long to train.")
@click.option("--report", type=PATH, metavar="FILE.html", help="Gaze: write the held-out check as a page.")
@click.option(
    "--centre-prior", is_flag=True, help="Gaze: also weigh the priority map by where people look most."
)
@backbone_options
@recording_options
@learning_options
def command(
    data: tuple[Path, ...],
    out: Path,
    name: str | None,
    base: Path | None,
    notes: Path | None,
    from_scratch: bool,
    steps: int | None,
    report: Path | None,
    centre_prior: bool,
    teacher_backbone: Path | None,
    student_backbone: Path | None,
    **shared: Any,
) -> None:
    """Train a model on path outlines or gaze.

    Each DATA is a folder of outlines (images/ and masks/), of stills (images/ and fixations.csv), an eye
    tracker's recording, a video with a table of gaze, or a folder of those. Outlines teach the path. Gaze
    teaches the priority map and leaves the path exactly as it was.
    """
    from footwise.vision.model import load_model
    from footwise_tools.export.model_file import save_model

    options, name = LearningOptions(**shared), name or out.stem
    check_model_output(out)
    check_output(report, PAGE, ".html", ".htm")
    outlines, gaze = split_data(data)
    if (from_scratch or steps) and not outlines:
        raise click.UsageError("--from-scratch and --steps need path outlines.")
    if (options.path_value or options.ignore_value) and not outlines:
        raise click.UsageError("--path-value and --ignore-value need path outlines.")
    if (report or centre_prior) and not gaze:
        raise click.UsageError("--report and --centre-prior need gaze.")
    if (teacher_backbone or student_backbone) and not from_scratch:
        raise click.UsageError("--teacher-backbone and --student-backbone need --from-scratch.")
    if from_scratch and base:
        raise click.UsageError("Give --base or --from-scratch, not both.")
    remarks = _read_notes(notes)

    start = None if from_scratch else load_model(base)
    if outlines:  # before any slow reading, in case the training extra is missing
        from footwise_tools.network.checkpoint import Checkpoint
        from footwise_tools.network.training import Run, train_outlines
    sets = options.outline_sets(outlines) if outlines else []
    read = options.read(gaze) if gaze else None  # first, so that a fault in it costs no training
    if outlines:
        if start and start.info.format == 1:
            click.echo(_OLD_BASE.format(base), err=True)
        run = Run(Checkpoint.beside(out), options.seed, steps, teacher_backbone, student_backbone)
        start = train_outlines(sets, name, run, start, "" if gaze else remarks, Aliases(options.keep_names))
    assert start is not None
    if read is None:
        save_model(start, out)
    else:
        from footwise_tools.gaze.evaluation.report import summary_lines, write_html
        from footwise_tools.gaze.training import train_on_gaze

        corpus, reading, cache = read
        trained = train_on_gaze(
            corpus, start, name, remarks, reading.device, options.lesson(), centre_prior, cache
        )
        save_model(trained.model, out)
        for line in (*(summary_lines(trained.check.findings) if trained.check else ()), *trained.warnings):
            click.echo(line)
        if report and trained.check:
            write_html(trained.check, report)
            click.echo(f"Wrote {report}", err=True)
    if outlines:
        run.checkpoint.discard()
    click.echo(f"Wrote {out} and {card_path(out)}", err=True)


def _read_notes(path: Path | None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path else ""
    except UnicodeDecodeError as error:
        raise DataError(f"{path} is not UTF-8 text; save it again as UTF-8.") from error
