from pathlib import Path

import click

from footwise_tools.options import PATH, config_option, hfov_option, model_option, path_option


@click.command("predict")
@click.argument("sources", metavar="IMAGE_OR_FOLDER...", nargs=-1, required=True, type=PATH)
@path_option("--out", metavar="DIR", help="Also write each photo's maps and overlay here.")
@hfov_option
@config_option
@model_option
def command(
    sources: tuple[Path, ...], out: Path | None, hfov: float | None, config: Path | None, model: Path | None
) -> None:
    """Say what is ahead in still photos, and find their path and priority map.

    It prints the sentence that a wearer would hear. With --out, each photo also gives an overlay, NAME.png,
    and NAME.npz with 0-to-1 maps that span the whole photo: priority, foothold, boundary and path, and the
    classes footway, road, stairs, soft_ground, person and other. Path of 0.5 and over is ground that the aid
    would steer onto.
    """
    from footwise.errors import SourceError
    from footwise.settings import load_settings, with_hfov
    from footwise.vision.model import load_model
    from footwise_tools.common.progress import progress
    from footwise_tools.common.wording import counted, printable
    from footwise_tools.trying.predict import output_names, predict_photo

    names = output_names(sources, out)
    settings, loaded = with_hfov(load_settings(config), hfov), load_model(model)
    answers, failures = [], []
    for photo, name in progress(names.items(), "Predicting", len(names)):
        try:
            answers.append(f"{printable(name)}: {predict_photo(loaded, settings, photo, out, name)}")
        except SourceError as error:  # one bad photo must not cost the others
            failures.append(error)
    for answer in answers:  # after the progress bar, which would break them up
        click.echo(answer)
    if answers and out:
        click.echo(f"Wrote the maps and overlay of {counted(len(answers), 'photo')} to {out}.")
    for failure in failures[:-1]:
        click.echo(f"Error: {failure}", err=True)
    if failures:
        raise failures[-1]
