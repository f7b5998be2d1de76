from pathlib import Path

import click

from footwise_tools.common.private import owner_only, refuse_segment_names
from footwise_tools.options import blur_option, log_argument, path_option, say_written


@click.command("report")
@log_argument
@path_option("--out", required=True, metavar="FILE.html", help="The page to write.")
@path_option("--observer", metavar="CSV", help="An observer's notes on a lesson or a trial.")
@blur_option
@owner_only()
def command(log: Path, out: Path, observer: Path | None, no_blur: bool) -> None:
    """Explain logged walks in one accessible page.

    LOG is a log folder, a folder of those, or one walk.
    """
    from footwise.fieldlog.reader import find_walks
    from footwise.ownership import PAGE, writing
    from footwise_tools.common.outputs import OutputFiles
    from footwise_tools.common.wording import printable
    from footwise_tools.logs.report.walks import render_walks
    from footwise_tools.logs.summary import WalkSummary
    from footwise_tools.logs.words import loss_sentences

    walks = find_walks(log)
    refuse_segment_names(out)
    OutputFiles(out).refuse_to_overwrite(observer)
    with writing(out, PAGE) as scratch:
        summaries, observations = [WalkSummary(walk) for walk in walks], {}
        if observer is not None:
            from footwise_tools.logs.observer import read_observations

            observations = read_observations(observer, summaries)
        with scratch.open("wb") as file:
            file.writelines(render_walks(summaries, observations, blurs=not no_blur))
    for walk in walks:
        if walk.loss:
            click.echo(printable(f"{walk.name}: {' '.join(loss_sentences(walk))}"), err=True)
    say_written(out)
