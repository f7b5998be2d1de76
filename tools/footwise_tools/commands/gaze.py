from pathlib import Path
from typing import Any

import click

from footwise.errors import DataError, FootwiseError
from footwise_tools.options import PATH, FiniteRange, number_option, path_option, say_written
from footwise_tools.training.gaze.options import RecordingOptions, recording_options


@click.command("gaze")
@click.argument("recording", type=PATH)
@path_option("--out", metavar="FILE.mp4", help="Write the video with a ring at the gaze.")
@number_option("--start", FiniteRange(0), "S", default=0.0, help="Where that video starts.")
@number_option("--seconds", FiniteRange(0.1), "S", default=60.0, help="Its length. Default: 60.")
@recording_options
def command(recording: Path, out: Path | None, start: float, seconds: float, **shared: Any) -> None:
    """Check that an eye tracker's recording is read correctly."""
    from footwise_tools.training.recordings.overlay import describe, write_overlay

    source, *others = RecordingOptions(**shared).sources([recording])
    if others and out:
        raise DataError(
            f"{recording} holds {len(others) + 1} recordings; --out draws one, like {source.path}."
        )
    if others:
        failures = 0
        for each in (source, *others):
            try:
                click.echo(f"{each.name}: stills." if each.is_stills else "\n".join(describe(each)))
            except (FootwiseError, OSError) as error:
                click.echo(f"{each.name} cannot be used: {error}")
                failures += 1
        if failures:
            raise DataError(f"{failures} of {len(others) + 1} recordings cannot be used for training.")
        return
    if source.is_stills:
        raise DataError(f"{recording} holds stills; 'footwise evaluate --html' draws their fixations.")
    if out and out.exists() and out.samefile(source.path):
        raise DataError(f"{out} is the recording itself; write the video somewhere else.")
    click.echo("\n".join(describe(source)))
    if out:
        write_overlay(source, out, start, seconds)
        say_written(out)
