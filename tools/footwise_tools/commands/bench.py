from pathlib import Path

import click

from footwise_tools.options import PATH, choice_option, flag, fps_option, model_option, path_option

_RENDERED_S = 20


@click.command("bench")
@click.argument("sources", nargs=-1, type=PATH, metavar="[SOURCE]...")
@path_option("--yardstick", metavar="PYTHON", help="A Python with opencv-contrib, to compare with.")
@path_option("--config", help="Settings, such as a board's profile.")
@model_option
@fps_option
@flag("--commands", help="Time the commands instead, on rendered inputs.")
@flag("--large", help="With --commands: up to an hour and ten thousand photos.")
@choice_option(
    "--only", ["run", "logs", "photos", "train", "simulate"], help="With --commands: one group of them."
)
@flag("--json", "as_json", help="Print a line of JSON for each result.")
def command(
    sources: tuple[Path, ...],
    yardstick: Path | None,
    config: Path | None,
    model: Path | None,
    fps: float | None,
    commands: bool,
    large: bool,
    only: str | None,
    as_json: bool,
) -> None:
    """Measure the CPU that the aid takes from frame to cue.

    Each SOURCE is a video or a folder of images. Without one, a rendered walk is used.
    """
    from contextlib import nullcontext

    import msgspec

    from footwise.capture.sources import open_source
    from footwise.core import Core
    from footwise.settings import load_settings
    from footwise.vision.model import load_model
    from footwise_tools.bench.loop import time_loop
    from footwise_tools.bench.yardstick import yardstick_in
    from footwise_tools.simulator import sample_walk

    def show(timing: object) -> None:
        click.echo(msgspec.json.encode(timing) if as_json else timing)

    if commands:
        from footwise_tools.bench.launches import time_commands

        for timing in time_commands(large, only):
            show(timing)
        return
    if large or only:
        raise click.UsageError("--large and --only go with --commands.")

    settings, loaded = load_settings(config), load_model(model)
    interval_s = 1 / settings.device.scene_rate_hz
    with yardstick_in(yardstick) if yardstick else nullcontext() as saliency:
        for path in sources:
            with open_source(path.absolute(), settings.camera, fps) as source:
                core = Core(source.camera, settings, loaded)
                show(time_loop(path.name, core, source, interval_s, saliency))
        if not sources:
            frames = sample_walk.rendered_walk(_RENDERED_S, settings.camera.fps)
            core = Core(sample_walk.CAMERA, settings, loaded)
            show(time_loop("A rendered walk", core, frames, interval_s, saliency))
