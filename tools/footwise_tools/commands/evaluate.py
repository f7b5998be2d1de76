from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from footwise.errors import DataError, SourceError
from footwise.ownership import FIGURES, PAGE, PICTURE, TABLE
from footwise_tools.common.names import Aliases
from footwise_tools.common.outputs import check_output
from footwise_tools.common.wording import printable
from footwise_tools.options import (
    PATH,
    blur_option,
    choice_option,
    flag,
    given_options,
    path_option,
    say_written,
)
from footwise_tools.training.gaze.options import (
    LearningOptions,
    learning_options,
    recording_options,
    split_data,
)
from footwise_tools.trying.walks.choices import CHOICES, DRAWN, HAZARDS_ONLY, HINDSIGHT, REENCODE, expanded

_JOBS = {"walks": "videos of walks", "outlines": "outlined photos", "gaze": "gaze"}
_FOR_EVERY_JOB = {"job", "model", "json", "csv", "keep_names", "jobs", "cache", "force"}
_JOBS_OF_OPTION = {
    **dict.fromkeys(("test", "config", "route"), ("walks",)),
    **dict.fromkeys(("sheet", "path_value", "ignore_value"), ("outlines",)),
    **dict.fromkeys(("html", "no_blur", "hfov"), ("walks", "gaze")),
    "seed": ("outlines", "gaze"),
}
"""Any other option is for gaze alone."""


@dataclass(frozen=True, kw_only=True)
class EvaluationOptions(LearningOptions):
    model: Path | None
    json: Path | None
    csv: Path | None
    sheet: Path | None
    html: Path | None
    folds: str | None
    reference: bool
    compare_features: bool
    test: tuple[str, ...]
    config: Path | None
    route: Path | None
    no_blur: bool


@click.command("evaluate")
@click.argument("data", nargs=-1, required=True, type=PATH)
@choice_option("--job", list(_JOBS), help="What DATA is to be scored as. Default: what it seems to hold.")
@path_option(
    "--model", help="The model to score. Default: the shipped one; but on gaze, one trained for each fold."
)
@path_option("--json", help="Write every figure.")
@path_option("--csv", help="Write the figures as a table for a paper.")
@path_option("--sheet", help="Outlines: write a picture of example paths.")
@path_option(
    "--html",
    help="Write a page. Walks: a review, with each event's picture. Gaze: with ROC curves and example maps.",
)
@choice_option(
    "--folds",
    ["participant", "recording", "within", "single", "fifth"],
    help="Gaze: how to hold data out. Default: the first of these that the data allows; fifth for stills.",
)
@flag("--reference", help="Gaze: also train and score the paper's method at full size.")
@flag("--compare-features", help="Gaze: also train on own features alone, and differences alone.")
@choice_option(
    "--test",
    CHOICES,
    multiple=True,
    metavar="NAME",
    help=f"Walks: an extra test, as often as wanted. One of {', '.join(CHOICES)}.",
)
@path_option("--config", help="Walks: the aid's settings, in TOML.")
@path_option("--route", metavar="NAME.route", help="Walks: follow this route in the review.")
@blur_option
@recording_options
@learning_options
def command(data: tuple[Path, ...], job: str | None, **chosen: Any) -> None:
    """Review the aid on videos of walks, or score a model on outlines or gaze.

    A video is judged by where its filmer went next, and by its NAME.csv of spans (from_s,to_s,label) if it
    has one. Outlines score the path, and gaze the priority map: give those as for 'footwise train'. DATA is
    all of one kind.
    """
    options = EvaluationOptions(**chosen)
    check_output(options.json, FIGURES, ".json")
    check_output(options.csv, TABLE, ".csv")
    check_output(options.html, PAGE, ".html", ".htm")
    check_output(options.sheet, PICTURE, ".png", ".jpg", ".jpeg")
    if absent := [path for path in data if not path.exists()]:
        raise DataError(f"{absent[0]} does not exist; check the name.")
    {"walks": _on_walks, "outlines": _on_outlines, "gaze": _on_gaze}[_checked_job(job, data)](data, options)


def _checked_job(job: str | None, data: Sequence[Path]) -> str:
    from footwise_tools.evaluation_job import likeliest_job

    given = {name: typed for name, typed in given_options().items() if name not in _FOR_EVERY_JOB}
    names_gaze = given.keys() & {"columns", "manifest"}
    job = job or ("gaze" if names_gaze else likeliest_job(data))
    for name, typed in given.items():
        if job not in (own := _JOBS_OF_OPTION.get(name, ("gaze",))):
            raise click.UsageError(
                f"{typed} does not apply to {_JOBS[job]}; it needs --job {' or '.join(own)}."
            )
    return job


def _say_job(job: str) -> None:
    hint = "" if "job" in given_options() else " --job names another kind."
    click.echo(f"Scoring {_JOBS[job]}.{hint}", err=True)


def _on_walks(paths: Sequence[Path], options: EvaluationOptions) -> None:
    from footwise.settings import load_settings, with_hfov
    from footwise_tools.common.figure_table import save_results
    from footwise_tools.common.pages.pictures import MOST_PICTURES
    from footwise_tools.trying.walks.clips import Clip, find_clips, unused_tables
    from footwise_tools.trying.walks.evaluation import figures, gather
    from footwise_tools.trying.walks.review import Pictures
    from footwise_tools.trying.walks.running import RunPlan, reviews_of, run_clips
    from footwise_tools.trying.walks.words import lines

    settings, tests = with_hfov(load_settings(options.config), options.hfov), expanded(options.test)
    clips, html, route = find_clips(paths, options.keep_names), options.html, options.route
    remarks, broken = list[str](), list[str]()

    def remark(opening: str, path: Path, words: str) -> None:
        """`words` begin with the path, of which the page gets only the file's name."""
        click.echo(printable(f"{opening}: {words}"), err=True)
        remarks.append(printable(f"{opening}: {words.replace(str(path), path.name)}"))

    def leave_out(clip: Clip, error: SourceError) -> None:
        broken.append(clip.label)
        remark("Left out", clip.path, str(error))

    _say_job("walks")
    for table, why in unused_tables(clips):
        remark("Not used", table, f"{table}, since {why}.")
    labelled = [clip for clip in clips if clip.has_table]
    reviews = bool(html or route) or not (labelled or tests)
    if not (reviews or tests & {HINDSIGHT, REENCODE, HAZARDS_ONLY, *DRAWN}):  # only these need no spans
        if not labelled:
            raise DataError(
                f"{clips[0].full_name} has no table of spans; put {clips[0].name}.csv beside it, "
                "or give --test hindsight."
            )
        for clip in clips:
            if not clip.has_table:
                click.echo(f"Left out: {clip.full_name} has no table of spans.", err=True)
        clips = labelled
    pictures = (
        Pictures(max(MOST_PICTURES // len(clips), 1) if html else 0, not options.no_blur) if reviews else None
    )
    plan = RunPlan(settings, options.model, tests, options.jobs, options.cache, pictures, route)
    outcomes = run_clips(clips, plan, leave_out)
    findings = gather(outcomes, tests, broken)
    if reviews:
        from footwise_tools.trying.walks.review_words import review_sentences

        click.echo("\n".join(review_sentences(reviews_of(outcomes))))
        for clip, _, review in reviews_of(outcomes) if route else ():
            click.echo(printable(f"{clip.file_name}: {review.route.sentence}"))
    if labelled or tests:
        click.echo("\n".join(lines(findings)))
    save_results(findings, options.json, figures(findings), options.csv)
    if html:
        from footwise_tools.trying.walks.page import write_page

        write_page(findings, outcomes, plan, remarks, html)
    for clip in clips if (options.json or html) and not options.keep_names else ():
        click.echo(f"In the files, {clip.label} is {clip.full_name}.", err=True)
    say_written(options.json, options.csv, html)


def _on_outlines(paths: Sequence[Path], options: EvaluationOptions) -> None:
    from footwise.vision.model import load_model
    from footwise_tools.training.outlines.evaluation import evaluate_outlines

    outlines, gaze = split_data(paths)
    if others := [path for path in gaze if path not in outlines or "job" not in given_options()]:
        raise click.UsageError(
            f"{others[0]} holds more than outlines, or none; score one kind at a time, or give --job."
        )
    model, sets, aliases = (
        load_model(options.model),
        options.outline_sets(outlines),
        Aliases(options.keep_names),
    )
    _say_job("outlines")
    click.echo(evaluate_outlines(sets, model, aliases, options.sheet, options.json, options.csv))


def _on_gaze(paths: Sequence[Path], options: EvaluationOptions) -> None:
    from footwise.vision.model import load_model
    from footwise_tools.common.figure_table import save_results
    from footwise_tools.training.export.model_file import network_of
    from footwise_tools.training.gaze.evaluation.cross_validation import (
        cross_validate,
        note_learned_gaze,
        score_model,
    )
    from footwise_tools.training.gaze.evaluation.folds import SCHEMES, make_folds, usual_scheme
    from footwise_tools.training.gaze.evaluation.report import (
        detail_lines,
        figures,
        summary_lines,
        write_html,
    )
    from footwise_tools.training.gaze.learning.device_method import DeviceMethod
    from footwise_tools.training.gaze.learning.method import Method
    from footwise_tools.training.gaze.reference.method import ReferenceMethod

    scheme, fit = options.folds, options.fit_options()
    varies_fit = options.compare_features or fit.select or (fit.features, fit.temporal) != ("both", "off")
    if options.model and (options.reference or varies_fit or scheme not in (None, "fifth")):
        raise click.UsageError(
            "--model is scored as it stands, so it takes no training options, and of the folds only fifth."
        )
    finished = load_model(options.model) if options.model else None
    _say_job("gaze")
    corpus, cache = options.read(paths, full_size=options.reference, with_foci=True)
    looks = corpus.looks
    if finished:
        tested = make_folds(looks, scheme)[0].test if scheme else looks
        evaluation = score_model(looks, tested, finished, cache)
    else:
        scheme = scheme or usual_scheme(looks)
        device = DeviceMethod.beside(network_of(load_model()))
        methods: list[Method] = [device, ReferenceMethod()] if options.reference else [device]
        folds, how = make_folds(looks, scheme), SCHEMES[scheme]
        evaluation = cross_validate(looks, folds, how, methods, fit, cache, options.compare_features)
    findings = evaluation.findings
    findings.left_out = corpus.left_out
    findings.notes += corpus.notes
    note_learned_gaze(evaluation, corpus, finished)
    click.echo("\n".join(summary_lines(findings) + detail_lines(findings)))
    save_results(findings, options.json, figures(findings), options.csv)
    if options.html:
        write_html(evaluation, options.html, blurs=not options.no_blur)
    say_written(options.json, options.csv, options.html)
