"""A model's path against outlines, beside one fixed mask."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np

from footwise.records import Picture
from footwise.vision.model import Model, load_model
from footwise_tools.common.figure_table import SHIPPED, Figure, save_results
from footwise_tools.common.names import Aliases
from footwise_tools.common.private import owner_only
from footwise_tools.common.progress import progress
from footwise_tools.common.saving import save_picture
from footwise_tools.training.outlines.dataset import OutlineSet, Pair
from footwise_tools.training.outlines.scores import Mask, PathTally, Score, found_path, true_path

SHEET_COLUMNS, SHEET_ROWS = 4, 3
_TILE_PX = (320, 240)
_TINTS_BGR = {"right": (0, 200, 0), "wrong": (0, 0, 255), "missed": (255, 120, 0)}
_LEGEND = "Green: path found. Red: wrongly marked. Blue: missed."


@dataclass(frozen=True, slots=True)
class BesideFixedMask:
    model: Score
    fixed_mask: Score


@dataclass(frozen=True, slots=True)
class SetResult:
    name: str
    whole: BesideFixedMask
    two_thirds: BesideFixedMask  # each picture's left and right two-thirds, in which the path is off centre


@dataclass(frozen=True, slots=True)
class Case:
    iou: float
    pair: Pair
    found: Mask


def evaluate_outlines(
    sets: Sequence[OutlineSet],
    model: Model,
    aliases: Aliases,
    sheet: Path | None,
    json: Path | None,
    csv: Path | None,
) -> str:
    """The figures as text, which alone names the sets. `sheet` gets a picture of the worst cases."""
    results, cases = zip(*(evaluate_set(one, model) for one in sets), strict=True)
    shared = [replace(result, name=one.alias(aliases)) for one, result in zip(sets, results, strict=True)]
    lines = [f"Model {model.name}. The fixed mask is the best one for each set's own outlines."]
    lines += [describe(result) for result in results]
    if sheet:
        worst = _worst([case for some in cases for case in some])
        _write_sheet(worst, sheet, aliases)
        lines.append(f"The worst cases are in {sheet}. {_LEGEND}")
        lines += [f"  Photo {number} is {case.pair.image}." for number, case in enumerate(worst, 1)]
    shipped = load_model()
    again = results if shipped.sha256 == model.sha256 else (evaluate_set(one, shipped)[0] for one in sets)
    record = {"format": 1, "model": model.name, "sha256": model.sha256, "sets": shared}
    # The figures are lazy, so the shipped model is scored again only for a table.
    save_results(record, json, chain.from_iterable(map(_figures, shared, again)), csv)
    if (json or csv) and not aliases.keep_names:
        lines += [f"In the files, {one.alias(aliases)} is {one.folder}." for one in sets]
    return "\n".join(lines)


def _figures(result: SetResult, shipped: SetResult) -> Iterator[Figure]:
    views = {"whole": (result.whole, shipped.whole), "two-thirds": (result.two_thirds, shipped.two_thirds)}
    for view, (own, other) in views.items():
        scores = {"model": own.model, SHIPPED: other.model, "fixed mask": own.fixed_mask}
        for predictor, score in scores.items():
            for measure, value in asdict(score).items():
                yield Figure(view, result.name, predictor, measure, value)


def evaluate_set(outlines: OutlineSet, model: Model) -> tuple[SetResult, list[Case]]:
    """The set's figures and its worst cases."""
    whole, two_thirds, cases = mark_set(outlines, model)
    return SetResult(outlines.name, _compare(whole), _compare(two_thirds)), cases


def mark_set(outlines: OutlineSet, model: Model) -> tuple[PathTally, PathTally, list[Case]]:
    """The model's marks on whole photos and on their left and right two-thirds, and its worst cases."""
    whole, two_thirds = PathTally(), PathTally()
    cases: list[Case] = []
    for pair in progress(outlines.pairs, outlines.name, len(outlines.pairs)):
        photo = pair.read()
        found = found_path(model, photo.picture)
        ignored = photo.ignored * np.uint8(255)
        iou = whole.add(found, true_path(photo.mask), true_path(ignored))
        cases = _worst([*cases, Case(iou, pair, found)])
        third = photo.mask.shape[1] // 3
        for view in (np.s_[:, : -third or None], np.s_[:, third:]):
            found = found_path(model, photo.picture[view].copy())
            two_thirds.add(found, true_path(photo.mask[view]), true_path(ignored[view]))
    return whole, two_thirds, cases


def describe(result: SetResult) -> str:
    def figures(one: Score) -> str:
        precision, recall = ("unknown" if x is None else f"{x:.3f}" for x in (one.precision, one.recall))
        return f"IoU {one.iou:.3f}, precision {precision}, recall {recall}"

    lines = [f"{result.name}, {result.whole.model.pictures} pictures:"]
    for title, both in (("Whole", result.whole), ("Two-thirds", result.two_thirds)):
        lines.append(f"  {title}: {figures(both.model)}, no path in {both.model.no_path_share:.0%}.")
        lines.append(f"  {title}, fixed mask: {figures(both.fixed_mask)}.")
    return "\n".join(lines)


def _compare(tally: PathTally) -> BesideFixedMask:
    return BesideFixedMask(tally.score(), tally.score_of_fixed(tally.best_fixed_mask()))


def _worst(cases: list[Case]) -> list[Case]:
    return heapq.nsmallest(SHEET_COLUMNS * SHEET_ROWS, cases, key=lambda case: case.iou)


def _write_sheet(cases: list[Case], path: Path, aliases: Aliases) -> None:
    tiles = [
        _tile(case, case.pair.image.name if aliases.keep_names else f"photo {number}")
        for number, case in enumerate(cases, 1)
    ]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % SHEET_COLUMNS)
    rows = [np.hstack(tiles[at : at + SHEET_COLUMNS]) for at in range(0, len(tiles), SHEET_COLUMNS)]
    sheet = np.vstack([_caption(_LEGEND, rows[0].shape[1]), *rows])
    with owner_only():  # the photos may show bystanders
        save_picture(sheet, path)


def _tile(case: Case, name: str) -> Picture:
    photo = case.pair.read()
    tile = cv2.resize(photo.picture, _TILE_PX, interpolation=cv2.INTER_AREA)
    masks = case.found, true_path(photo.mask)
    found, truth = (cv2.resize(mask.astype(np.uint8), _TILE_PX) > 0 for mask in masks)
    for cells, tint in zip((found & truth, found & ~truth, truth & ~found), _TINTS_BGR.values(), strict=True):
        tile[cells] = tile[cells] * 0.6 + np.array(tint) * 0.4
    return np.vstack([tile, _caption(f"IoU {case.iou:.2f} {name}", _TILE_PX[0])])


def _caption(text: str, width_px: int) -> Picture:
    strip = np.zeros((22, width_px, 3), np.uint8)
    cv2.putText(strip, text, (4, 16), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)
    return strip
