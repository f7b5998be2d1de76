from pathlib import Path

import click

from footwise_tools.options import PATH, model_option


@click.command("predict")
@click.argument("sources", metavar="IMAGE_OR_FOLDER...", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write to.")
@model_option
def command(sources: tuple[Path, ...], out: Path, model: Path | None) -> None:
    """Find the path, the classes and the priority map in still photos.

    Each photo gives an overlay, NAME.png, and NAME.npz with 0-to-1 maps that span the whole photo: priority,
    foothold, boundary and path, and the classes footway, road, stairs, soft_ground, person and other. Path of
    0.5 and over is ground that the aid would steer onto.
    """
    from footwise.errors import SourceError
    from footwise.vision.model import load_model
    from footwise_tools.predict import output_names, predict_photo
    from footwise_tools.progress import progress
    from footwise_tools.wording import counted

    names = output_names(sources, out)
    loaded = load_model(model)
    failures = []
    for photo, name in progress(names.items(), "Predicting", len(names)):
        try:
            predict_photo(loaded, photo, out, name)
        except SourceError as error:  # one bad photo must not cost the others
            failures.append(error)
    if done := len(names) - len(failures):
        click.echo(f"Wrote the maps and overlay of {counted(done, 'photo')} to {out}.")
    for failure in failures[:-1]:
        click.echo(f"Error: {failure}", err=True)
    if failures:
        raise failures[-1]
