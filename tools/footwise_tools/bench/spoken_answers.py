"""Asks "What is ahead?" on real walks, times each answer, and draws sheets on which to judge them.

    python -m footwise_tools.bench.spoken_answers DATA OUT [--tuning]

DATA holds streets/ and walks/. The 50 frames are from every other place of streets/learn and the five walks,
which the answer was not tuned on; --tuning takes the other places. The sheets show bystanders.
"""

import csv
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import cv2
import numpy as np

from footwise import Core, Settings, load_model, open_source
from footwise.output.speech import PAUSE_S, speak
from footwise.output.tones import RATE_HZ
from footwise.records import Picture

STREET_CLIPS, STREET_S = 35, 3.2
WALK_SHARES = (0.35, 0.65, 0.92)  # of each walk's length
TILE_PX, CAPTION_PX, SHEET = (432, 243), 54, (3, 3)


def questions(data: Path, tuning: bool) -> Iterator[tuple[Path, list[float]]]:
    with (data / "streets" / "clips.csv").open(encoding="utf-8") as file:
        places = {row["clip"]: row["place"] for row in csv.DictReader(file) if row["part"] == "learn"}
    held_back = sorted(set(places.values()))[::2]
    for clip in [clip for clip, place in places.items() if (place in held_back) != tuning][:STREET_CLIPS]:
        yield data / "streets" / "learn" / f"{clip}.mp4", [STREET_S]
    for path in [] if tuning else sorted((data / "walks").glob("*.mp4")):
        with open_source(path) as source:
            length_s = max(t_s for t_s, _ in source.pictures())
        yield path, [share * length_s for share in WALK_SHARES]


def answers(data: Path, tuning: bool) -> Iterator[tuple[str, Picture, str]]:
    model = load_model()
    for path, times_s in questions(data, tuning):
        with open_source(path) as source:
            core = Core(source.camera, model=model)
            for frame in source:
                if answer := core.step(replace(frame, asks=frame.t_s >= times_s[0])).answer:
                    yield f"{path.stem} {times_s.pop(0):.1f} s", frame.picture.copy(), answer
                if not times_s:
                    break


def tile(picture: Picture, caption: str) -> Picture:
    scale = min(TILE_PX[0] / picture.shape[1], TILE_PX[1] / picture.shape[0])
    shown = cv2.resize(picture, None, fx=scale, fy=scale)[: TILE_PX[1], : TILE_PX[0]]
    drawn = np.zeros((TILE_PX[1] + CAPTION_PX, TILE_PX[0] + 4, 3), np.uint8)
    drawn[: shown.shape[0], : shown.shape[1]] = shown
    for index, line in enumerate(textwrap.wrap(caption, 54)):
        cv2.putText(
            drawn, line, (2, TILE_PX[1] + 14 + 16 * index), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255,) * 3
        )
    return drawn


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--tuning", is_flag=True)
def main(data: Path, out: Path, tuning: bool) -> None:
    sound, tiles, lengths_s = Settings().sound, [], []
    for number, (name, picture, answer) in enumerate(answers(data, tuning), 1):
        click.echo(f"{number}. {name}: {answer}")
        tiles.append(tile(picture, f"{number}. {answer}"))
        lengths_s.append(len(speak(answer, sound)) / RATE_HZ - PAUSE_S)
    click.echo(f"Spoken in {np.median(lengths_s):.1f} s (median) and {max(lengths_s):.1f} s at most.")
    out.mkdir(parents=True, exist_ok=True)
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % (SHEET[0] * SHEET[1]))
    for index, sheet in enumerate(np.array(tiles).reshape(-1, *SHEET, *tiles[0].shape), 1):
        cv2.imwrite(str(out / f"answers-{index}.png"), np.vstack([np.hstack(list(row)) for row in sheet]))


if __name__ == "__main__":
    main()
