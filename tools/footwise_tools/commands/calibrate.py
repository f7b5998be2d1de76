from pathlib import Path

import click

from footwise_tools.options import count_option, device_config_option, path_option


@click.command("calibrate")
@click.argument("source", required=False)
@path_option("--out", help="A settings file to make or update. Without it, the settings are printed.")
@count_option("--seconds", 5, 300, default=30, help="How long to watch a camera.")
@device_config_option
def command(source: str | None, out: Path | None, seconds: int, config: Path | None) -> None:
    """Measure a lens from views of a checkerboard.

    SOURCE is a video, a folder of photos or a camera. Without it, the camera in the settings is watched for
    30 seconds. Any flat checkerboard or ChArUco board of 6 by 5 squares or more will do. Tilt it each way,
    and take it into every corner of the picture.
    """
    from msgspec.structs import replace

    from footwise.capture.sources import open_source
    from footwise.settings import load_settings
    from footwise_tools.trying.calibration.fit import fit_lens
    from footwise_tools.trying.calibration.store import lens_toml, store_lens
    from footwise_tools.trying.calibration.views import distinct_views, sampled_pictures, search_size_px

    if out and out.exists():
        load_settings(out)  # refuses, before any work, to overwrite a file that is not settings
        config = config or out
    with open_source(source, replace(load_settings(config).camera, lens=None)) as pictures:
        if pictures.live:
            click.echo(f"Move and tilt the checkerboard in front of the camera for {seconds} s.", err=True)
        size_px, sample = search_size_px(pictures), sampled_pictures(pictures, seconds)
    if pictures.live:
        click.echo("That is enough; you can put the board down.", err=True)
    fit = fit_lens(distinct_views(sample), size_px)
    across_deg, down_deg = fit.view_deg()
    click.echo(
        f"The view is {across_deg:.1f} degrees across and {down_deg:.1f} down. "
        f"{fit.view_count} views fit to {fit.error_px:.2f} pixels.",
        err=True,
    )
    if out:
        store_lens(fit.camera, out)
        click.echo(f"Wrote the lens to {out}", err=True)
    else:
        click.echo(lens_toml(fit.camera), nl=False)
