from pathlib import Path
from typing import Any

import click

from footwise.ownership import TEACHER
from footwise_tools.common.outputs import card_path, check_model_output, check_output
from footwise_tools.options import FOLDER, count_option, model_out_option, path_option


@click.command("rebuild")
@click.argument("data", type=FOLDER)
@model_out_option
@path_option("--recipe", metavar="DIR", help="A recipe's folder. Default: the shipped model's.")
@path_option("--new-teacher", help="First fit the teacher's head, and write it to this .safetensors file.")
@count_option("--steps", 1, help="How long to train. Default: the recipe's.")
@count_option("--seed", 0, 2**31, default=0, help="Seeds every random choice.")
@path_option("--teacher-backbone", metavar="DIR", help="Its pretrained files. Default: the model hub's.")
@path_option("--student-backbone", metavar="DIR", help="Its pretrained files. Default: the model hub's.")
def command(data: Path, out: Path, recipe: Path | None, new_teacher: Path | None, **choices: Any) -> None:
    """Train a whole model from the public backbones, as the shipped one was.

    DATA holds the folders that the recipe names. This takes minutes on a GPU and hours without one. If it is
    interrupted, the same command carries on where it stopped.
    """
    check_model_output(out)
    check_output(new_teacher, TEACHER, ".safetensors")
    from footwise_tools.training.export.model_file import save_model
    from footwise_tools.training.network.checkpoint import Checkpoint
    from footwise_tools.training.network.recipe import shipped_recipe_folder
    from footwise_tools.training.network.training import TrainingRun, rebuild

    run = TrainingRun(Checkpoint.beside(out), **choices)
    save_model(rebuild(data, recipe or shipped_recipe_folder(), run, new_teacher), out)
    run.checkpoint.discard()
    click.echo(f"Wrote {out} and {card_path(out)}", err=True)
