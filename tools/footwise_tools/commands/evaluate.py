from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from footwise.errors import DataError
from footwise.ownership import FIGURES, PAGE, PICTURE, TABLE
from footwise_tools.files.outputs import check_output
from footwise_tools.gaze.options import LearningOptions, learning_options, recording_options, split_data
from footwise_tools.options import PATH, blur_option, refuse_all_but
from footwise_tools.text.names import Aliases
from footwise_tools.walks.choices import CHOICES, DRAWN, HINDSIGHT, expanded

if TYPE_CHECKING:
    from footwise_tools.gaze.evaluation.cross_validation import Evaluation


@click.command("evaluate")
@click.argument("data", nargs=-1, required=True, type=PATH)
@click.option(
    "--model",
    type=PATH,
    metavar="FILE",
    help="The model to score. Default: the shipped one; but on gaze, one trained for each fold.",
)
@click.option("--json", "json_path", type=PATH, metavar="FILE", help="Write every figure.")
@click.option(
    "--csv", "csv_path", type=PATH, metavar="FILE", help="Write the figures as a table for a paper."
)
@click.option("--sheet", type=PATH, metavar="FILE", help="Outlines: write a picture of example paths.")
@click.option(
    "--html",
    type=PATH,
    metavar="FILE",
    help="Write a page. Walks: a review, with each event's picture. Gaze: with ROC curves and example maps.",
)
@click.option(
    "--folds",
    type=click.Choice(["participant", "recording", "within", "single", "fifth"]),
    help="Gaze: how to hold data out. Default: the first of these that the data allows; fifth for stills.",
)
@click.option("--reference", is_flag=True, help="Gaze: also train and score the paper's method at full size.")
@click.option(
    "--compare-features", is_flag=True, help="Gaze: also train on own features alone, and differences alone."
)
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=click.Choice(CHOICES),
    metavar="NAME",
    help=f"Walks: an extra test, as often as wanted. One of {', '.join(CHOICES)}.",
)
@click.option("--config", type=PATH, metavar="FILE", help="Walks: the aid's settings, in TOML.")
@blur_option
@recording_options
@learning_options
def command(
    data: tuple[Path, ...],
    model: Path | None,
    json_path: Path | None,
    csv_path: Path | None,
    sheet: Path | None,
    html: Path | None,
    folds: str | None,
    reference: bool,
    compare_features: bool,
    tests: tuple[str, ...],
    config: Path | None,
    no_blur: bool,
    **shared: Any,
) -> None:
    """Review the aid on videos of walks, or score a model on outlines or gaze.

    A video is judged by where its filmer went next, and by its NAME.csv of spans (from_s,to_s,label) if it
    has one. Outlines score the path, and gaze the priority map: give those as for 'footwise train'. DATA is
    all of one kind.
    """
    from footwise_tools.files.figure_table import save_figures
    from footwise_tools.walks.clips import holds_bare_videos, holds_walks

    check_output(json_path, FIGURES, ".json")
    check_output(csv_path, TABLE, ".csv")
    check_output(html, PAGE, ".html", ".htm")
    check_output(sheet, PICTURE, ".png", ".jpg", ".jpeg")
    options = LearningOptions(**shared)
    names_gaze = shared["columns"] or shared["manifest"]
    are_walks = not names_gaze and (any(map(holds_walks, data)) or all(map(holds_bare_videos, data)))
    if tests or config or no_blur or are_walks:
        refuse_all_but(
            "data",
            "model",
            "config",
            "tests",
            "json_path",
            "csv_path",
            "html",
            "no_blur",
            "keep_names",
            "hfov",
            "jobs",
            "cache",
        )
        _on_walks(data, model, config, expanded(tests), json_path, csv_path, html, not no_blur, options)
        return
    outlines, gaze = split_data(data)
    if outlines and (absent := [path for path in gaze if not path.exists()]):
        raise click.UsageError(f"{absent[0]} does not exist; check the name.")
    if outlines and gaze:
        raise click.UsageError(
            f"{outlines[0]} holds outlines, but {gaze[0]} is taken for gaze; score them one kind at a time."
        )
    if outlines:
        if html or folds or reference or compare_features:
            raise click.UsageError("--html, --folds, --reference and --compare-features need gaze.")
        from footwise.vision.model import load_model
        from footwise_tools.outlines.evaluation import evaluate_outlines

        loaded, sets, aliases = load_model(model), options.outline_sets(outlines), Aliases(options.keep_names)
        click.echo(
            evaluate_outlines(sets, loaded, aliases, sheet=sheet, json_path=json_path, csv_path=csv_path)
        )
        return

    if options.path_value or options.ignore_value:
        raise click.UsageError("--path-value and --ignore-value need outlines.")
    if sheet:
        raise click.UsageError("--sheet needs outlines; for gaze, --html shows example maps.")
    trains = (
        reference
        or compare_features
        or options.select
        or (options.features, options.temporal) != ("both", "off")
    )
    if model and (trains or folds not in (None, "fifth")):
        raise click.UsageError(
            "--model is scored as it stands, so it takes no training options, and of the folds only fifth."
        )
    from footwise_tools.files.saving import save_json
    from footwise_tools.gaze.evaluation.report import detail_lines, figures, summary_lines, write_html

    evaluation = _on_gaze(gaze, model, folds, reference, compare_features, options)
    click.echo("\n".join(summary_lines(evaluation.findings) + detail_lines(evaluation.findings)))
    if json_path:
        save_json(evaluation.findings, json_path)
    if csv_path:
        save_figures(figures(evaluation.findings), csv_path)
    if html:
        write_html(evaluation, html)
    _say_written(json_path, csv_path, html)


def _on_walks(
    paths: Sequence[Path],
    model: Path | None,
    config: Path | None,
    tests: frozenset[str],
    json_path: Path | None,
    csv_path: Path | None,
    html: Path | None,
    blurs: bool,
    options: LearningOptions,
) -> None:
    from footwise.settings import load_settings, with_hfov
    from footwise_tools.files.figure_table import save_figures
    from footwise_tools.files.saving import save_json
    from footwise_tools.report.pictures import MOST_PICTURES
    from footwise_tools.walks.clips import find_clips
    from footwise_tools.walks.evaluation import figures, gather
    from footwise_tools.walks.review import Pictures
    from footwise_tools.walks.running import RunPlan, reviews_of, run_clips
    from footwise_tools.walks.words import lines

    settings, clips = with_hfov(load_settings(config), options.hfov), find_clips(paths, options.keep_names)
    labelled = [clip for clip in clips if clip.has_table]
    reviews = bool(html) or not (labelled or tests)
    if not (reviews or tests & {HINDSIGHT, *DRAWN}):  # only these need no spans
        if not labelled:
            raise DataError(
                f"{clips[0].full_name} has no table of spans or gaze; put {clips[0].name}.csv beside it, "
                "or give --test hindsight."
            )
        for clip in clips:
            if not clip.has_table:
                click.echo(f"Left out: {clip.full_name} has no table of spans.", err=True)
        clips = labelled
    pictures = Pictures(max(MOST_PICTURES // len(clips), 1) if html else 0, blurs)
    plan = RunPlan(settings, model, tests, options.jobs, options.cache, pictures if reviews else None)
    outcomes = run_clips(clips, plan)
    findings = gather(outcomes, tests)
    if reviews:
        from footwise_tools.walks.review_words import review_sentences

        click.echo("\n".join(review_sentences(reviews_of(outcomes))))
    if labelled or tests:
        click.echo("\n".join(lines(findings)))
    if json_path:
        save_json(findings, json_path)
    if csv_path:
        save_figures(figures(findings), csv_path)
    if html:
        from footwise_tools.walks.page import write_page

        write_page(findings, outcomes, plan, html)
    for clip in clips if (json_path or html) and not options.keep_names else ():
        click.echo(f"In the files, {clip.label} is {clip.full_name}.", err=True)
    _say_written(json_path, csv_path, html)


def _say_written(*paths: Path | None) -> None:
    for path in filter(None, paths):
        click.echo(f"Wrote {path}", err=True)


def _on_gaze(
    paths: Sequence[Path],
    model: Path | None,
    scheme: str | None,
    reference: bool,
    compare_features: bool,
    options: LearningOptions,
) -> "Evaluation":
    from footwise.vision.model import load_model
    from footwise_tools.export.model_file import network_of
    from footwise_tools.gaze.evaluation.cross_validation import cross_validate, score_model
    from footwise_tools.gaze.evaluation.folds import SCHEMES, make_folds, usual_scheme
    from footwise_tools.gaze.learning.device_method import DeviceMethod
    from footwise_tools.gaze.learning.method import Method
    from footwise_tools.gaze.reference.method import ReferenceMethod

    finished = load_model(model) if model else None
    corpus, _, cache = options.read(paths, full_size=reference, with_foci=True)
    looks = corpus.looks
    if finished:
        evaluation = score_model(
            looks, make_folds(looks, scheme)[0].test if scheme else looks, finished, cache
        )
    else:
        scheme = scheme or usual_scheme(looks)
        device = DeviceMethod.beside(network_of(load_model()))
        methods: list[Method] = [device, ReferenceMethod()] if reference else [device]
        folds = make_folds(looks, scheme)
        evaluation = cross_validate(
            looks, folds, SCHEMES[scheme], methods, options.lesson(), cache, compare_features
        )
    evaluation.findings.left_out = corpus.left_out
    evaluation.findings.notes += corpus.notes
    return evaluation
