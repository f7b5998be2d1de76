"""How well terrain difficulty ranks rough ground over smooth, and what it changes, on the learning streets.

street_surfaces.csv is model-labelled, from three frames of each clip. It was made before any measure was run.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from footwise import Core, CueKind, Reason, load_model, open_source
from footwise.attention.terrain import ROUGH, difficulty_ahead
from footwise.core import Ablation
from footwise.records import PosedScene
from footwise.vision.features.cells import PictureFeatures
from footwise.vision.model import Model
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target

EVERY_S = 0.3
MEASURES = (
    "Difficulty along the line of walking",
    "Eq. 9a on the whole picture",
    "Contrast at the bottom centre",
)
AUC = Target(at_least=0.85, form="{:.2f}".format)


@dataclass
class ClipGround:
    samples: list[tuple[float, float, float]] = field(default_factory=list)  # each holds the three MEASURES
    notices: int = 0
    steers_changed: list[bool] = field(default_factory=list)  # for each frame in which both cores steer


def walk(path: Path, model: Model, is_rough: bool) -> ClipGround:
    ground, notices, sampled_s = ClipGround(), set(), -np.inf
    with open_source(path) as source:
        core = Core(source.camera, model=model)
        plain = Core(source.camera, model=model, ablation=Ablation(difficulty=True))
        for frame in source:
            result, picture = core.step(frame), frame.picture
            cue, scene, pose = result.cue, result.scene, result.scene_pose
            notices |= {cue.serial} if cue.reason is Reason.ROUGH else set()
            other = plain.step(frame).cue if is_rough else None
            if other and cue.kind is other.kind is CueKind.STEER:
                ground.steers_changed.append(cue.direction_deg != other.direction_deg)
            if not (scene and pose and scene.t_s == frame.t_s >= sampled_s + EVERY_S):
                continue
            sampled_s, bearing_deg = frame.t_s, pose.yaw_deg + (result.motion.heading_deg or 0.0)
            view = PosedScene(picture, scene, core.camera, pose)
            if (along := difficulty_ahead(view, bearing_deg)) is not None:
                grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
                bottom = np.array_split(np.array_split(grey, 4)[-1], 3, axis=1)[1]
                whole = PictureFeatures(picture).cells(model.info.boundary).roughness
                ground.samples.append((along, whole, float(bottom.std())))
    ground.notices = len(notices)
    return ground


def tables(data: RealData) -> Iterator[FigureTable]:
    with Path(__file__).with_name("street_surfaces.csv").open(encoding="utf-8") as file:
        surfaces = list(csv.DictReader(file))
    model, folder = load_model(), data.folder / "streets" / "learn"
    walked = [
        (label, walk(folder / f"{label['clip']}.mp4", model, ground == "rough"))
        for ground in ("rough", "smooth")
        for label in data.some([label for label in surfaces if label["ground"] == ground])
    ]
    seen = [(label, np.median(ground.samples, axis=0)) for label, ground in walked if ground.samples]
    is_rough = np.array([label["ground"] == "rough" for label, _ in seen])
    is_hard = is_rough | np.array([label["note"] in ("shadows", "marks") for label, _ in seen])
    scores = np.transpose([medians for _, medians in seen])
    rows = []
    for name, values in zip(MEASURES, scores, strict=True):
        auc, hard_auc = roc_auc_score(is_rough, values), roc_auc_score(is_rough[is_hard], values[is_hard])
        rows.append([name, (AUC.judge if name == MEASURES[0] else AUC.form)(auc), AUC.form(hard_auc)])
    yield FigureTable("rough-ground", ("Measure", f"AUC ({AUC})", "Against shadows and marks alone"), rows)

    is_over, changed = scores[0] > ROUGH, [one for _, ground in walked for one in ground.steers_changed]
    effects = [
        [
            name.capitalize(),
            f"{is_over[among].sum()} of {among.sum()}",
            sum(ground.notices for label, ground in walked if label["ground"] == name),
            f"{sum(changed)} of {len(changed)}" if name == "rough" else "",
        ]
        for name, among in (("rough", is_rough), ("smooth", ~is_rough))
    ]
    headings = ("Clips", "Called rough", "Notices", "Steering frames that foothold priority changed")
    yield FigureTable("rough-ground-effects", headings, effects)
