"""The camera's pitch half a second into a walk: from the network's horizon, and from motion alone.

The truth is the filmer's own trail, solved over the whole clip.
"""

import math
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from footwise.capture.sources import open_source
from footwise.core import Core
from footwise.records import Picture, Scene
from footwise.vision.model import Maps, Model, load_model
from footwise.vision.scene import read_still
from footwise_tools.network.recipe import trail_horizons
from footwise_tools.walks.clips import find_clips

AT_S = 0.5


class WithoutHorizon(Model):
    def maps(self, picture: Picture, kept: Scene | None = None) -> Maps | None:
        maps = super().maps(picture, kept)
        return maps and replace(maps, horizon=None)


@click.command(help=__doc__)
@click.argument("videos", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "model_path", type=click.Path(path_type=Path))
def main(videos: Path, model_path: Path | None) -> None:
    model, rows = load_model(model_path), []
    for clip in find_clips([videos]):
        truths = trail_horizons(clip.path)
        with open_source(clip.path) as source:
            camera, core = source.camera, Core(source.camera, model=WithoutHorizon(model.content))
            frame, result = next(
                (frame, result) for frame in source if (result := core.step(frame)).t_s >= AT_S
            )
        if frame.t_s in truths:
            truth_deg, network_deg = (
                math.degrees(math.atan((sum(ends) / 2 - 0.5) * camera.height_px / camera.fy_px))
                if ends
                else np.nan
                for ends in (truths[frame.t_s], read_still(model, frame.picture).horizon)
            )
            rows.append(np.abs(np.array([network_deg, result.motion.pose.pitch_deg, 0]) - truth_deg))
    for title, errors_deg in zip(
        ("The network", "Motion alone", "Answering level"), np.transpose(rows), strict=True
    ):
        median_deg, high_deg = np.nanquantile(errors_deg, [0.5, 0.9])
        answered = f"{np.isfinite(errors_deg).sum()} of {len(rows)} clips"
        click.echo(
            f"{title}: median {median_deg:.1f} degrees, 90th percentile {high_deg:.1f}, on {answered}."
        )


if __name__ == "__main__":
    main()
