"""The path in a place that the model has never seen: train from nothing with each place left out in turn."""

from pathlib import Path

import click

from footwise_tools.export.model_file import save_model
from footwise_tools.outlines.dataset import find_sets
from footwise_tools.outlines.evaluation import describe, evaluate_set
from footwise_tools.outlines.training import train_on_sets


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--steps", default=1500, show_default=True)
@click.option("--place", "places", multiple=True, help="Leave out only this place.")
@click.option("--keep", type=click.Path(path_type=Path), help="A folder to keep the models in.")
def main(data: Path, steps: int, places: tuple[str, ...], keep: Path | None) -> None:
    sets = find_sets([data / "paths" / "train"])
    for place in places or dict.fromkeys(one.place for one in sets):
        others = [one for one in sets if one.place != place]
        model = train_on_sets(others, name=f"without-{place}", seed=0, steps=steps, base=None)
        if keep:
            save_model(model, keep / f"{model.name}.onnx")
        for one in sets:
            if one.place == place:
                click.echo(describe(evaluate_set(one, model)[0]))


if __name__ == "__main__":
    main()
