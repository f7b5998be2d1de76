"""The arguments and options that several commands share. Nothing heavy is imported here."""

import math
import os
from collections.abc import Callable, Iterable
from enum import EnumMeta
from functools import reduce
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

INSTALLED_SETTINGS = Path("/etc/footwise/settings.toml")

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
Decorator = Callable[[Any], Any]


def _in_words(limits: click.IntRange | click.FloatRange) -> str:
    """click's own "1<=x<=256" is hard to follow aloud."""
    if limits.max is not None:
        return f"{limits.min} to {limits.max}"
    return f"over {limits.min}" if limits.min_open else f"{limits.min} or more"


class WholeRange(click.IntRange):
    _describe_range = _in_words


class FiniteRange(click.FloatRange):
    """Refuses nan, which passes any range."""

    _describe_range = _in_words

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a number.", param, ctx)


def path_option(*names: str, help: str, metavar: str = "FILE", **more: Any) -> Decorator:
    return click.option(*names, type=PATH, metavar=metavar, help=help, **more)


def flag(*names: str, help: str, **more: Any) -> Decorator:
    return click.option(*names, is_flag=True, help=help, **more)


def count_option(name: str, least: int, most: int | None = None, *, help: str, **more: Any) -> Decorator:
    return click.option(name, type=WholeRange(least, most), metavar="N", help=help, **more)


def choice_option(name: str, choices: Iterable[object], *, help: str, **more: Any) -> Decorator:
    kind = click.Choice(list(choices), case_sensitive=not isinstance(choices, EnumMeta))
    return click.option(name, type=kind, help=help, **more)


def folder_option(name: str, *, help: str, **more: Any) -> Decorator:
    return click.option(name, type=FOLDER, metavar="DIR", help=help, **more)


def number_option(name: str, kind: Any, unit: str, *, help: str, **more: Any) -> Decorator:
    return click.option(name, type=kind, metavar=unit, help=help, **more)


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


config_option = path_option("--config", help="Settings, in TOML.")
device_config_option = path_option(
    "--config",
    default=lambda: INSTALLED_SETTINGS if os.access(INSTALLED_SETTINGS, os.F_OK) else None,
    help=f"Settings, in TOML. Default: {INSTALLED_SETTINGS}, if it exists.",
)
model_option = path_option("--model", help="A model other than the shipped one.")
fps_option = number_option("--fps", float, "N", help="Times a folder of images, or retimes a video.")
hfov_option = number_option("--hfov", float, "DEG", help="Field of view across the picture.")
jsonl_option = path_option("--jsonl", help="Write a line of JSON for each frame.")
wav_option = path_option("--wav", help="Write the cues as stereo sound.")
model_out_option = path_option(
    "--out", required=True, help="The .onnx file to write. Its card goes beside it."
)
blur_option = flag("--no-blur", help="Leave people unblurred in the page's pictures.")
log_argument = click.argument("log", type=PATH)


def say_written(*paths: Path | None) -> None:
    for path in filter(None, paths):
        click.echo(f"Wrote {path}", err=True)


def given_options() -> dict[str, str]:
    """Those of the running command that were typed: each one's name in the code, and as the user knows it."""
    context = click.get_current_context()
    return {
        option.name or "": option.opts[0]
        for option in context.command.params
        if isinstance(option, click.Option)
        and context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
    }
