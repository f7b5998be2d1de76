"""The footwise command: finds its subcommands and turns failures into one line."""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from footwise.errors import FootwiseError
from footwise.ownership import FORCE_VARIABLE
from footwise_tools import commands
from footwise_tools.options import flag

_EXTRA_OF = {
    "aiohttp": "watch",
    **dict.fromkeys(("smbus2", "sounddevice"), "device"),
    **dict.fromkeys(("huggingface_hub", "onnxscript", "safetensors", "torch", "transformers"), "training"),
}
# Without PyTorch's own index, pip takes its CUDA build of several GB on Linux.
_PIP_OPTIONS = {"training": " --extra-index-url https://download.pytorch.org/whl/cpu"}


_WRITE_NO_OUTPUT = {"bench", "calibrate", "check", "install", "list", "remove", "model", "repair"}


def _force(context: click.Context, _: click.Parameter, forces: bool) -> None:
    if forces:
        os.environ[FORCE_VARIABLE] = "1"
        context.call_on_close(lambda: os.environ.pop(FORCE_VARIABLE))


_force_option = flag("--force", expose_value=False, callback=_force, help="Replace even edited outputs.")


def _offer_force(command: click.Command) -> None:
    if command.name in _WRITE_NO_OUTPUT or any(option.name == "force" for option in command.params):
        return
    if not isinstance(command, click.Group):
        _force_option(command)
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _offer_force(subcommand)


def _keep_summaries_whole(command: click.Command) -> None:
    """click would cut a summary to the terminal's width, which reads aloud as half a sentence."""
    command.short_help = (command.help or "").partition("\n\n")[0]
    for subcommand in command.commands.values() if isinstance(command, click.Group) else ():
        _keep_summaries_whole(subcommand)


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        _keep_summaries_whole(command)
        _offer_force(command)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            command = error.ctx.command_path if error.ctx else "footwise"
            raise click.UsageError(f"{error.format_message()} See '{command} --help'.") from error
        except FootwiseError as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as head has had enough
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from error
        except MemoryError as error:
            raise click.ClickException("Memory ran out; use smaller pictures, or fewer --jobs.") from error
        except ModuleNotFoundError as error:
            package = (error.name or "").partition(".")[0]
            extra = _EXTRA_OF.get(package, "workstation")
            remedy = f'in the Footwise folder, run: pip install ".[{extra}]"{_PIP_OPTIONS.get(extra, "")}'
            raise click.ClickException(f"This needs {package}, from the {extra} extra; {remedy}") from error


@click.group("footwise", cls=_Subcommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="footwise")
def main() -> None:
    """A walking aid for visually impaired people. It adds to a cane or a dog and replaces neither."""
    # The matrices here are small: BLAS threads would spin, and burn more CPU than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # PyTorch's would too, on a busy machine
