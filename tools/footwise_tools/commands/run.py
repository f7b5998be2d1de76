from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise.cues import Mode
from footwise_tools.options import (
    choice_option,
    config_option,
    count_option,
    flag,
    fps_option,
    hfov_option,
    jsonl_option,
    model_option,
    path_option,
    say_written,
    wav_option,
)

if TYPE_CHECKING:
    from footwise.device.processes.watcher import WatchEnds
    from footwise.settings import Settings

WATCH_PORT = 8642


@click.command("run")
@click.argument("source", required=False)
@hfov_option
@fps_option
@config_option
@model_option
@jsonl_option
@wav_option
@path_option("--video", help="Write a video of what the aid saw and said.")
@path_option("--log", metavar="DIR", help="Write a field log.")
@choice_option("--mode", [mode.value for mode in Mode], help="For a file. Default: walk.")
@click.option("--route", metavar="NAME.route", help="Follow a route: a file, or an installed one's name.")
@flag("--realtime", help="Pace a file, and play its cues.")
@flag("--watch", help="Show the live aid and its buttons on a local page. Paces a file.")
@count_option("--port", 0, 65535, help=f"For --watch. Default: {WATCH_PORT}; 0 takes any.")
def command(
    source: str | None,
    hfov: float | None,
    fps: float | None,
    config: Path | None,
    model: Path | None,
    mode: str | None,
    route: str | None,
    realtime: bool,
    watch: bool,
    port: int | None,
    **files: Path | None,
) -> None:
    """Run the aid on a camera, a video or a folder of images.

    SOURCE is a file, a folder, or pi, jetson, usb or a camera's number. Without it, the camera in the
    settings is used.
    """
    from footwise.capture.names import is_camera
    from footwise.device.folders import route_store
    from footwise.settings import load_settings, with_hfov
    from footwise_tools.common.outputs import OutputFiles

    settings = with_hfov(load_settings(config), hfov)
    outputs = OutputFiles(**files)
    store = route_store(settings.device)
    route_path = None if route is None else store.path_of(route)
    outputs.refuse_to_overwrite(Path(source) if source else None, config, model, route_path)

    if port is not None and not watch:
        raise click.UsageError("--port needs --watch.")
    if realtime or watch or is_camera(source, settings.camera):
        if outputs.wav or outputs.video or mode:
            raise click.UsageError(
                "--wav, --video and --mode need a file, without --realtime or --watch. "
                "On a live run the buttons set the mode, and 'footwise replay' draws a --log."
            )
        from footwise.device.aid import run_aid

        log, jsonl = outputs.log, outputs.jsonl
        watching = _watching(source, settings, fps, WATCH_PORT if port is None else port)
        with watching if watch else nullcontext() as ends:
            run_aid(
                settings, source, fps=fps, model=model, log=log, jsonl=jsonl, watch=ends, route=route_path
            )
        return

    from footwise.capture.sources import open_source
    from footwise.routes.loading import load_route
    from footwise.vision.model import load_model
    from footwise_tools.trying.file_run import run_file

    with open_source(source, settings.camera, fps) as frames:
        loaded = load_model(model)
        landmarks = load_route(route_path, frames.camera, loaded, store) if route_path else None
        tally = run_file(frames, settings, loaded, Mode(mode or "walk"), outputs, landmarks)
    click.echo(tally, err=True)
    say_written(*outputs.paths())


@contextmanager
def _watching(
    source: str | None, settings: "Settings", fps: float | None, port: int
) -> Iterator["WatchEnds"]:
    """A file waits for the page, or a short one would be over before anyone saw it."""
    from footwise.capture.names import is_camera
    from footwise_tools.trying.watch.launch import serving

    is_file = not is_camera(source, settings.camera)
    if is_file:
        from footwise.capture.sources import open_source

        open_source(source, settings.camera, fps).close()  # a bad one is refused before the wait
    with serving(port) as page:
        click.echo(f"{'To start the file, open' if is_file else 'Open'} {page.url}", err=True)
        if is_file:
            page.wait_until_opened()
        yield page.ends
