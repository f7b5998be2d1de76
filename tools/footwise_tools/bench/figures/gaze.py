"""The priority map and predicted gaze, against measured gaze."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from footwise import Camera, Core, Frame, load_model
from footwise.attention.gaze import SATURATION_DPS, GazeGains
from footwise.capture.images import list_images, read_image
from footwise.records import Picture
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, Target, marked
from footwise_tools.common.task_cache import TaskCache
from footwise_tools.training.export.model_file import network_of
from footwise_tools.training.gaze.dataset.corpus import CorpusOptions, read_corpus
from footwise_tools.training.gaze.dataset.looks import Floats, grid_on_plane, grouped
from footwise_tools.training.gaze.evaluation.cross_validation import cross_validate, score_model
from footwise_tools.training.gaze.evaluation.folds import Fold, make_folds
from footwise_tools.training.gaze.evaluation.scoring import PRIOR
from footwise_tools.training.gaze.learning.device_method import DeviceMethod
from footwise_tools.training.gaze.learning.egomotion import ON_DEVICE, fit_axis
from footwise_tools.training.gaze.learning.fitting import FitOptions
from footwise_tools.training.gaze.recipe import read_gaze, read_turns
from footwise_tools.training.network.recipe import read_recipe, shipped_recipe_folder
from footwise_tools.training.recordings.discovery import find_sources

_CAMERA = Camera.from_hfov(320, 240, 65)
_PHOTO_HFOV_DEG = 100.0  # wide enough to turn the camera inside it
_SWING_DEG, _SWING_PERIOD_S, _FPS = 12.0, 3.0, 30
_GAZE_IN_WILD_WIDTH_DEG = 58.0
_SHUFFLED_AUC = Target(at_least=0.70, form="{:.2f}".format)
_FOLLOWING = Target(at_least=0.5, form="{:.2f}".format)


def on_photos(data: RealData, cache: TaskCache) -> FigureTable:
    """The shipped model on the fifth of the photos that its recipe keeps back."""
    looks = read_corpus(find_sources([data.folder / "fixations" / "scenes"]), CorpusOptions(), cache).looks
    tested = data.some(make_folds(looks, "fifth")[0].test)
    findings, rows = score_model(looks, tested, load_model(), cache).findings, []
    for name in dict.fromkeys((findings.tested, findings.best_baseline, "GBVS", PRIOR)):
        auc, judd, nss = (findings.overall.scores[name][key] for key in ("auc_shuffled", "auc_judd", "nss"))
        auc_words = _SHUFFLED_AUC.judge(auc.mean, f"{auc:.3f}") if name == findings.tested else f"{auc:.3f}"
        rows.append([name[0].upper() + name[1:], auc_words, f"{judd.mean:.3f}", f"{nss.mean:.2f}"])
    return FigureTable("gaze-photos", ("Map", f"Shuffled AUC ({_SHUFFLED_AUC})", "AUC-Judd", "NSS"), rows)


def on_clips(data: RealData, cache: TaskCache) -> FigureTable:
    """The shipped recipe without each head-worn clip in turn, tested on that clip."""
    gaze = read_gaze(read_recipe(shipped_recipe_folder()).gaze, data.folder, cache, with_foci=True)
    filmed = [look for look in gaze.looks if not look.is_still]
    looks = [*data.some([look for look in gaze.looks if look.is_still]), *filmed]
    clips = grouped(filmed, lambda look: look.labels.recording)
    folds = [
        Fold(name, [look for look in looks if look.labels.recording != name], clips[name])
        for name in data.some(list(clips))
    ]
    method = DeviceMethod.beside(network_of(load_model()))
    findings = cross_validate(
        looks, folds, "each clip is left out in turn", [method], FitOptions(), cache, turns=gaze.turns
    ).findings
    aucs, errors_deg = findings.egomotion, findings.gaze_error_deg
    auc, centre_auc = aucs[ON_DEVICE], aucs["centring"]
    error_deg, centre_deg = errors_deg["predicted gaze"], errors_deg["the camera's axis"]
    rows = [
        [
            ON_DEVICE.capitalize(),
            marked(f"{auc:.3f}", auc.mean > centre_auc.mean),
            marked(f"{error_deg:.1f}", error_deg.mean < centre_deg.mean),
        ],
        ["The centre, which is the target to beat", f"{centre_auc:.3f}", f"{centre_deg:.1f}"],
        ["Rotation alone", f"{aucs['rotation']:.3f}", f"{errors_deg['rotation alone']:.1f}"],
        ["GBVS + rotation, as in the paper", f"{aucs['saliency + rotation']:.3f}", ""],
    ]
    return FigureTable("gaze-clips", ("Prediction", "AUC", "Mean error, degrees"), rows)


def following_a_turn(data: RealData) -> float:
    """How well predicted gaze follows the rate of turn, on ten photos of the test split."""
    model, t_s = load_model(), np.arange(2 * _SWING_PERIOD_S * _FPS) / _FPS
    phase = 2 * np.pi * t_s / _SWING_PERIOD_S
    correlations = []
    for file in data.some(list_images(data.folder / "fixations" / "scenes" / "images")[::50]):
        core, pictures = Core(_CAMERA, model=model), _turned(read_image(file), _SWING_DEG * np.sin(phase))
        gazes = [core.step(Frame(*frame)).gaze for frame in zip(pictures, t_s.tolist(), strict=True)]
        pairs = [(gaze[0], rate) for gaze, rate in zip(gazes, np.cos(phase), strict=True) if gaze]
        correlations.append(np.corrcoef(np.transpose(pairs))[0, 1])
    return float(np.mean(correlations))


def _turned(photo: Picture, yaws_deg: Floats) -> Iterator[Picture]:
    lens = Camera.from_hfov(photo.shape[1], photo.shape[0], _PHOTO_HFOV_DEG)
    right, down = grid_on_plane((_CAMERA.height_px, _CAMERA.width_px), _CAMERA).T
    for yaw in np.radians(yaws_deg):
        ahead = np.cos(yaw) - right * np.sin(yaw)
        plane = np.column_stack([(right * np.cos(yaw) + np.sin(yaw)) / ahead, down / ahead])
        x, y = lens.to_pixels(plane).T.astype(np.float32).reshape(2, _CAMERA.height_px, -1)
        yield np.asarray(cv2.remap(photo, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), np.uint8)


def sideways_errors(path: Path) -> list[str]:
    """RMS errors of the rotation model and of the centre on each half of a table, fitted on the other."""
    halves, rms_deg = np.array_split(read_turns(path, _GAZE_IN_WILD_WIDTH_DEG), 2), []
    for train, test in (halves, halves[::-1]):
        gain_deg = fit_axis(train[:, 0], train[:, 1], GazeGains().yaw_deg)[0]
        errors_deg = test[:, 1] - gain_deg * np.clip(test[:, 0] / SATURATION_DPS, -1, 1)
        rms_deg.append(np.sqrt(np.mean(np.square([errors_deg, test[:, 1]]), axis=1)))
    return ["{:.1f} and {:.1f}".format(*both) for both in np.transpose(rms_deg)]


def tables(data: RealData) -> Iterator[FigureTable]:
    cache = TaskCache.open(jobs=1)
    yield on_photos(data, cache)
    yield on_clips(data, cache)
    rows = []
    for path in sorted((data.folder / "head-and-gaze").glob("*.csv")):
        ours, centre = sideways_errors(path)
        title = f"RMS error of sideways gaze in degrees, {path.stem.replace('-', ' ')}"
        rows.append([title, ours, f"{centre} for the centre"])
    title = f"Correlation of predicted gaze with a photo's simulated turn ({_FOLLOWING})"
    rows.append([title, _FOLLOWING.judge(following_a_turn(data)), "0 for the centre"])
    yield FigureTable("gaze-turns", ("Measure", "Footwise", "Baseline"), rows)
