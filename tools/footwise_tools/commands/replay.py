from pathlib import Path

import click

from footwise_tools.common.private import owner_only, refuse_segment_names
from footwise_tools.options import (
    flag,
    jsonl_option,
    log_argument,
    model_option,
    path_option,
    say_written,
    wav_option,
)


@click.command("replay")
@log_argument
@model_option
@path_option("--config", help="Settings to change. The rest stay as logged.")
@path_option("--route", multiple=True, help="A route that the walk followed.")
@jsonl_option
@wav_option
@path_option("--video", help="Write a video, with the logged cue below.")
@flag("--check", help="Exit with 1 unless every frame ran again and gave the same cue.")
@owner_only()
def command(
    log: Path,
    model: Path | None,
    config: Path | None,
    route: tuple[Path, ...],
    check: bool,
    **files: Path | None,
) -> None:
    """Run a log again and show where the cues differ.

    LOG is a log folder or one walk in it. Without pictures, the logged cues are played back.
    """
    from footwise.device.folders import route_store
    from footwise.errors import LogError
    from footwise.fieldlog.reader import find_walks
    from footwise.routes.file import read_route
    from footwise.settings.device import DeviceSettings
    from footwise.vision.model import load_model
    from footwise_tools.common.outputs import OutputFiles
    from footwise_tools.common.wording import printable
    from footwise_tools.logs.differences import CueComparison
    from footwise_tools.logs.playback import playing_back
    from footwise_tools.logs.replay import Replay, read_changes, restore_settings
    from footwise_tools.logs.words import loss_sentences

    walks, outputs = find_walks(log), OutputFiles(**files)
    outputs.refuse_to_overwrite(config, model, *route)
    refuse_segment_names(*outputs.paths())
    if len(walks) > 1 and outputs.paths():
        raise LogError(f"{log} holds {len(walks)} walks; to write a file, name one, like {walks[-1].path}.")
    loaded, changes = load_model(model), read_changes(config)
    for path in route:
        read_route(path)  # so that a damaged one is named as such
    routes, all_same = [*route, *route_store(DeviceSettings()).paths()], True
    for walk in walks:
        replay, comparison = Replay(walk, loaded, changes, routes), CueComparison()
        sound = restore_settings(replay.header.settings if replay.header else {}, changes).sound
        with playing_back(outputs, sound) as play_frame:
            for frame in replay:
                comparison.add(frame)
                play_frame(frame)
            if not comparison.frame_count and outputs.paths():
                raise LogError(f"{walk.name} holds no frames, so there is nothing to write; try another.")
        notes = replay.changes_since() if comparison.rerun_count else ()
        for line in (walk.name, *loss_sentences(walk), *notes, *comparison.lines(walk.start_s)):
            click.echo(printable(line))
        if (model or config) and not comparison.rerun_count:
            click.echo('To try another model or settings on a walk, log it with pictures = "walk".')
        all_same &= 0 < comparison.same_count == comparison.frame_count
    say_written(*outputs.paths())
    if check and not all_same:
        raise SystemExit(1)
