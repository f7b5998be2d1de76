"""The arguments and options that several commands share. Nothing heavy is imported here."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

INSTALLED_SETTINGS = Path("/etc/footwise/settings.toml")

PATH = click.Path(path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)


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


config_option = click.option("--config", type=PATH, metavar="FILE", help="Settings, in TOML.")
device_config_option = click.option(
    "--config",
    type=PATH,
    metavar="FILE",
    default=lambda: INSTALLED_SETTINGS if os.access(INSTALLED_SETTINGS, os.F_OK) else None,
    help=f"Settings, in TOML. Default: {INSTALLED_SETTINGS}, if it exists.",
)
model_option = click.option("--model", type=PATH, metavar="FILE", help="A model other than the shipped one.")
fps_option = click.option(
    "--fps", type=float, metavar="N", help="Times a folder of images, or retimes a video."
)
jsonl_option = click.option("--jsonl", type=PATH, metavar="FILE", help="Write a line of JSON for each frame.")
wav_option = click.option("--wav", type=PATH, metavar="FILE", help="Write the cues as stereo sound.")
model_out_option = click.option(
    "--out",
    required=True,
    type=PATH,
    metavar="MODEL.onnx",
    help="The model to write. Its card goes beside it.",
)
blur_option = click.option("--no-blur", is_flag=True, help="Leave people unblurred in the page's pictures.")
log_argument = click.argument("log", type=PATH)


def backbone_options(command: Callable[..., None]) -> Callable[..., None]:
    for role in ("student", "teacher"):
        words = f"A folder with the {role}'s pretrained files. Default: fetch them from the model hub."
        command = click.option(f"--{role}-backbone", type=FOLDER, metavar="DIR", help=words)(command)
    return command


def given_options() -> dict[str, str]:
    """Those of the running command that were typed: each one's name in the code, and as the user knows it."""
    context = click.get_current_context()
    return {
        option.name or "": option.opts[0]
        for option in context.command.params
        if isinstance(option, click.Option)
        and context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
    }
