"""Fits the risk model again. That is needed after any change to the network, the witnesses or the features.

DATA holds streets/learn and head-worn/learn. MODELS is the project's models folder. It takes about ten
minutes on two cores.
"""

import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before NumPy loads, so that a worker keeps to one core

import click

from footwise.files import replacing
from footwise.settings import Settings
from footwise_tools.common.workers import in_parallel
from footwise_tools.options import FOLDER
from footwise_tools.training.risk.examples import real_examples, simulated_examples
from footwise_tools.training.risk.fitting import exported, fit_risk, weights_table
from footwise_tools.training.risk.places import FOLDS, fold_path
from footwise_tools.training.risk.simulated import all_approaches
from footwise_tools.trying.walks.clips import find_clips
from footwise_tools.trying.walks.running import RunPlan


@click.command(help=__doc__)
@click.argument("data", type=FOLDER)
@click.argument("models", type=FOLDER)
def main(data: Path, models: Path) -> None:
    clips, plan = find_clips([data / "streets/learn", data / "head-worn/learn"]), RunPlan(Settings())
    walks = in_parallel("Real clips", real_examples, [(clip, plan) for clip in clips])
    walks += in_parallel("Simulated walks", simulated_examples, [(one, plan) for one in all_approaches()])
    examples = [example for walk in walks for example in walk]
    fits = {fold_path(fold): fit_risk([one for one in examples if one.fold != fold]) for fold in range(FOLDS)}
    fits["risk.onnx"] = fit_risk(examples)
    for name, fit in fits.items():
        with replacing(models / name) as scratch:
            scratch.write_bytes(exported(fit))
    click.echo(weights_table(fits["risk.onnx"]))


if __name__ == "__main__":
    main()
