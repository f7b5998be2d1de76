"""Whether training recovers a planted gaze rule: python -m tests.measure.planted_gaze"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from footwise.vision.model import load_model
from tests.tools.gaze import walker

SECONDS = 15
SEEDS = (11, 12, 13)


def footwise(*arguments):
    command = [Path(sys.executable).with_name("footwise"), *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def gaze_error_deg(folder, model, walk, colour):
    """The median distance from `footwise run`'s predicted gaze to where the rule would have looked."""
    footwise("run", folder / "device.mp4", "--hfov", 66, "--jsonl", folder / "run.jsonl", *model)
    lines = [json.loads(line) for line in (folder / "run.jsonl").read_text().splitlines()]
    errors_px = [
        np.linalg.norm(np.multiply(line["gaze"], (320, 240)) - truth)
        for line, truth in zip(lines, walk.gaze(colour, walker.DEVICE), strict=True)
        if line["gaze"]
    ]
    return np.degrees(np.median(errors_px) / walker.DEVICE.fx_px)


def main(folder):
    walks, unseen = [walker.Walk(seed, SECONDS) for seed in SEEDS], walker.Walk(21, 10)
    sparse, shipped = walker.Walk(22, 15, fps=4), load_model()
    unseen.film(folder / "device.mp4", walker.DEVICE)
    for rule in (*walker.COLOURS, "shuffled"):
        for index, walk in enumerate(walks):
            colour = "orange" if rule == "shuffled" else rule
            pixels = walk.gaze(colour, walker.NEON, shuffled=rule == "shuffled")
            film = None if rule == "orange" else folder / "orange" / str(index) / "scene.mp4"
            walker.export(folder / rule / str(index), walk, pixels, f"walker {index}", film)
        path, shared = (
            folder / f"{rule}.onnx",
            ("--device-hfov", 66, "--cache", folder / "cache", "--jobs", 1),
        )
        footwise("train", folder / rule, "--out", path, *shared)
        model = load_model(path)
        same_path = all(
            np.array_equal(model.maps(picture).classes, shipped.maps(picture).classes)
            for _, picture in sparse.pictures(walker.DEVICE)
        )
        print(f"{rule}: {colour} wins {walker.preference(model, sparse, colour):.3f} of pairs")
        print(
            f"  yaw gain {model.info.gaze['yaw_deg']} of a planted {walker.LEAD_DEG}; same path: {same_path}"
        )
        print(f"  gaze error: {gaze_error_deg(folder, ('--model', path), unseen, colour):.1f} degrees")
        print(
            *(
                f"  {line[2:]}"
                for line in model.card.splitlines()
                if line.startswith(("- device:", "- Lead"))
            ),
            sep="\n",
        )
    footwise("evaluate", folder / "shuffled", "--json", folder / "shuffled.json", *shared)
    scores = json.loads((folder / "shuffled.json").read_text())["overall"]["scores"]
    print("shuffled, every fold: shuffled AUC", scores["device"]["auc_shuffled"])
    print(
        f"shipped model: orange outranks blue {walker.preference(shipped, sparse, 'orange'):.3f} of the time"
    )
    print(f"  gaze error in footwise run: {gaze_error_deg(folder, (), unseen, 'orange'):.1f} degrees")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
