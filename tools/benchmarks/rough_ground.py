"""How well terrain difficulty ranks rough ground over smooth, and what it changes, on the learning streets.

street_surfaces.csv is model-labelled, from three frames of each clip. It was made before any measure was run.
"""

import csv
from collections import defaultdict
from pathlib import Path

import click
import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from footwise import Core, CueKind, Reason, load_model, open_source
from footwise.attention.terrain import ROUGH, difficulty_ahead
from footwise.core import Ablation
from footwise.vision.features.cells import PictureFeatures

EVERY_S = 0.3
ALONG, WHOLE, CONTRAST = (
    "Difficulty along the line of walking",
    "Eq. 9a on the whole picture",
    "Contrast at the bottom centre",
)


def rows_of(path: Path) -> dict[str, dict[str, str]]:
    with path.open(encoding="utf-8") as file:
        return {row["clip"]: row for row in csv.DictReader(file)}


@click.command(help=__doc__)
@click.argument("streets", type=click.Path(exists=True, path_type=Path))
def main(streets: Path) -> None:
    labels, model = rows_of(Path(__file__).with_name("street_surfaces.csv")), load_model()
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    notices, steers = defaultdict[str, int](int), []
    for clip, label in labels.items():
        if label["ground"] == "neither":
            continue
        samples, serials, sampled_s = [], set(), -np.inf
        with open_source(streets / "learn" / f"{clip}.mp4") as source:
            core = Core(source.camera, model=model)
            plain = Core(source.camera, model=model, ablation=Ablation(difficulty=True))
            for frame in source:
                result, picture = core.step(frame), frame.picture
                cue, scene, pose = result.cue, result.scene, result.scene_pose
                serials |= {cue.serial} if cue.reason is Reason.ROUGH else set()
                other = plain.step(frame).cue if label["ground"] == "rough" else None
                if other and cue.kind is other.kind is CueKind.STEER:
                    steers.append(cue.direction_deg != other.direction_deg)
                if not (scene and pose and scene.t_s == frame.t_s >= sampled_s + EVERY_S):
                    continue
                sampled_s, bearing_deg = frame.t_s, pose.yaw_deg + (result.motion.heading_deg or 0.0)
                if (along := difficulty_ahead(picture, scene, pose, core.camera, bearing_deg)) is not None:
                    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
                    bottom = np.array_split(np.array_split(grey, 4)[-1], 3, axis=1)[1]
                    whole = PictureFeatures(picture).cells(model.info.boundary).roughness
                    samples.append((along, whole, bottom.std()))
        notices[label["ground"]] += len(serials)
        if samples:
            for name, score in zip((ALONG, WHOLE, CONTRAST), np.median(samples, axis=0), strict=True):
                scores[name][clip] = score

    clips = list(scores[ALONG])
    is_rough = np.array([labels[clip]["ground"] == "rough" for clip in clips])
    is_marked = np.array([labels[clip]["note"] in ("shadows", "marks") for clip in clips])
    unseen = sum(label["ground"] != "neither" for label in labels.values()) - len(clips)
    click.echo(
        f"{is_rough.sum()} rough and {(~is_rough).sum()} smooth clips; {unseen} more show too little ground."
    )
    for name, by_clip in scores.items():
        values, hard = np.array(list(by_clip.values())), is_rough | is_marked
        whole_auc, hard_auc = roc_auc_score(is_rough, values), roc_auc_score(is_rough[hard], values[hard])
        click.echo(f"{name}: AUC {whole_auc:.2f}, and {hard_auc:.2f} against shadows and marks alone.")
    is_over = np.array(list(scores[ALONG].values())) > ROUGH
    click.echo(
        f"Called rough: {is_over[is_rough].sum()} rough clips, and {is_over[~is_rough].sum()} smooth ones."
    )
    click.echo(f"Notices: {notices['rough']} on rough clips, and {notices['smooth']} on smooth ones.")
    click.echo(f"Foothold priority changed {sum(steers)} of {len(steers)} frames of steering on rough clips.")


if __name__ == "__main__":
    main()
