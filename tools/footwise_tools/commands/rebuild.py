from pathlib import Path

import click

from footwise.ownership import TEACHER
from footwise_tools.files.outputs import card_path, check_model_output, check_output
from footwise_tools.options import FOLDER, PATH, WholeRange, backbone_options, model_out_option


@click.command("rebuild")
@click.argument("data", type=FOLDER)
@model_out_option
@click.option("--recipe", type=FOLDER, metavar="DIR", help="A recipe's folder. Default: the shipped model's.")
@click.option(
    "--new-teacher",
    type=PATH,
    metavar="FILE.safetensors",
    help="First fit the teacher's head to the recipe's labels, and write it here.",
)
@click.option("--steps", type=WholeRange(1), metavar="N", help="How long to train. Default: the recipe's.")
@click.option("--seed", type=WholeRange(0, 2**31), default=0, metavar="N", help="Seeds every random choice.")
@backbone_options
def command(
    data: Path,
    out: Path,
    recipe: Path | None,
    new_teacher: Path | None,
    steps: int | None,
    seed: int,
    teacher_backbone: Path | None,
    student_backbone: Path | None,
) -> None:
    """Train a whole model from the public backbones, as the shipped one was.

    DATA holds the folders that the recipe names. This takes minutes on a GPU and hours without one. If it is
    interrupted, the same command carries on where it stopped.
    """
    check_model_output(out)
    check_output(new_teacher, TEACHER, ".safetensors")
    from footwise_tools.export.model_file import save_model
    from footwise_tools.network.checkpoint import Checkpoint
    from footwise_tools.network.recipe import shipped_recipe_folder
    from footwise_tools.network.training import Run, rebuild

    run = Run(Checkpoint.beside(out), seed, steps, teacher_backbone, student_backbone)
    save_model(rebuild(data, recipe or shipped_recipe_folder(), run, new_teacher), out)
    run.checkpoint.discard()
    click.echo(f"Wrote {out} and {card_path(out)}", err=True)
