"""How often the review is right about what the filmer did in the next 2 s. The truth is the full survey."""

from collections import Counter, defaultdict
from pathlib import Path

import click
import numpy as np

from footwise.capture.sources import open_source
from footwise.settings import Settings, with_hfov
from footwise.vision.model import load_model
from footwise_tools.field.moves import DeadReckoning, NextMove, Track, moves_after
from footwise_tools.walks.clips import find_clips
from footwise_tools.walks.quick_survey import QuickSurvey
from footwise_tools.walks.running import AS_FILMED, RunPlan, trails_of
from footwise_tools.walks.scores import SETTLING_S
from footwise_tools.walks.trials import Trial, run_trials

_JUDGED_EVERY_S = 0.25


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--every", default=1, help="Use one clip in so many.")
def main(folder: Path, every: int) -> None:
    settings, model = Settings(), load_model()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for clip in find_clips([folder])[::every]:
        with open_source(clip.path, with_hfov(settings, clip.hfov_deg).camera) as source:
            true_camera = source.camera
        survey, reckoning = QuickSurvey(true_camera, settings.wearer.camera_height_m), DeadReckoning()
        for _, picture, _, result in run_trials(clip.path, [Trial(AS_FILMED)], settings, model):
            motion = result.motion
            survey.add(result.t_s, picture)
            reckoning.add(result.t_s, motion.yaw_dps, motion.heading_deg, motion.speed_mps)
        t_s = np.arange(SETTLING_S, result.t_s, _JUDGED_EVERY_S)
        trails = trails_of(clip, true_camera, RunPlan(settings))
        truth = moves_after([Track(trail.t_s, trail.positions_m) for trail in trails], t_s)
        answers = {
            "quick survey": moves_after(survey.finish(), t_s),
            "own tracking": moves_after(reckoning.tracks(), t_s),
            "always straight": np.full(len(t_s), NextMove.STRAIGHT),
        }
        for name, moves in answers.items():
            judged = (truth != NextMove.UNKNOWN) & (moves != NextMove.UNKNOWN)
            for moments, among in (("all", judged), ("not straight", judged & (truth != NextMove.STRAIGHT))):
                tallies[f"{name}, {moments}"].update(
                    right=int((moves == truth)[among].sum()), of=int(among.sum())
                )
    for name, tally in tallies.items():
        click.echo(f"{name}: {tally['right']} of {tally['of']}, {tally['right'] / max(tally['of'], 1):.0%}")


if __name__ == "__main__":
    main()
