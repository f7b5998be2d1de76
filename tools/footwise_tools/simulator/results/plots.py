"""Walks seen from above, running from left to right."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from footwise.output.signals import Signal
from footwise_tools.simulator.results.record import WalkRecord
from footwise_tools.simulator.textures.faces import Image
from footwise_tools.simulator.world.plan import CELLS_PER_M, FIRST_M, HALF_SPAN_M, Plan, Surface

Ink = tuple[int, int, int]

BLACK, WHITE, RED = (30, 30, 30), (255, 255, 255), (30, 30, 220)
WIDTH_PX = 1200
_BLUE, _PURPLE = (200, 110, 0), (170, 50, 150)
_SURFACE_INKS = {
    Surface.VERGE: (190, 218, 196),
    Surface.PATH: (250, 250, 250),
    Surface.ROAD: (165, 160, 160),
    Surface.DROP: (130, 150, 180),
    Surface.RISE: (215, 190, 170),
}
# Each mark differs in shape as well as colour.
_MARKS = {
    Signal.STEER: (_BLUE, None),
    Signal.NOTICE: (_BLUE, cv2.MARKER_TILTED_CROSS),
    Signal.STOP: (RED, cv2.MARKER_SQUARE),
    Signal.DROP: (RED, cv2.MARKER_TRIANGLE_DOWN),
    Signal.UNSURE: (_PURPLE, cv2.MARKER_DIAMOND),
    Signal.FAULT: (RED, cv2.MARKER_CROSS),
}
_DRAWN_AS = {Signal.HEAD_STOP: Signal.STOP}
_MARGIN_M = 2.0
_CAPTION_PX = 22
_SHEET_COLUMNS = 2
SHEET_WALKS = 30


def write_text(
    image: Image, text: str, left_px: int, baseline_px: int, ink: Ink = BLACK, size: float = 0.5
) -> None:
    cv2.putText(image, text, (left_px, baseline_px), cv2.FONT_HERSHEY_SIMPLEX, size, ink, 1, cv2.LINE_AA)


class Chart:
    """A course's surfaces and fixed obstacles, to draw on."""

    def __init__(self, plan: Plan) -> None:
        rows, columns = np.nonzero(
            plan.surfaces[: round((plan.length_m - FIRST_M) * CELLS_PER_M) : 10] == Surface.PATH
        )
        across_m = columns / CELLS_PER_M - HALF_SPAN_M
        spots = [
            (row * 10 / CELLS_PER_M + FIRST_M, end_m)
            for row in set(rows)
            for end_m in (min(across_m), max(across_m))
        ]
        xs_m = [plan.route.point_m(*spot)[0] for spot in spots]
        self._left_m, self._scale = min(xs_m) - _MARGIN_M, WIDTH_PX / (plan.length_m + 3 * _MARGIN_M)
        height_px = round((max(xs_m) + _MARGIN_M - self._left_m) * self._scale / 2) * 2
        down_m, along_m = np.indices((height_px, WIDTH_PX)) / self._scale
        along_m, across_m = along_m - _MARGIN_M, down_m + self._left_m
        if not plan.route.straight:
            along_m, across_m = plan.route.locate_all_m(across_m, along_m)
        cells = [
            ((axis_m * CELLS_PER_M) - 0.5).astype(np.float32)
            for axis_m in (across_m + HALF_SPAN_M, along_m - FIRST_M)
        ]
        surfaces: Image = cv2.remap(plan.surfaces, cells[0], cells[1], cv2.INTER_NEAREST)
        self.image: Image = np.array([_SURFACE_INKS[surface] for surface in Surface], np.uint8)[surfaces]
        for obstacle in (obstacle for obstacle in plan.obstacles if not obstacle.moves):
            half_m = np.maximum((obstacle.half_depth_m, obstacle.half_width_m), 0.1)
            corners = [
                plan.route.point_m(*((obstacle.along_m, obstacle.across_m) + side * half_m))
                for side in (-1, 1)
            ]
            cv2.rectangle(self.image, self.pixel(*corners[0]), self.pixel(*corners[1]), BLACK, cv2.FILLED)

    def pixel(self, x_m: float, z_m: float) -> tuple[int, int]:
        return round((z_m + _MARGIN_M) * self._scale), round((x_m - self._left_m) * self._scale)


def _mark(image: Image, at: tuple[int, int], signal: Signal | None, bearing_deg: float | None) -> None:
    """Draws the mark for a pulse's signal, or for a mishap if there is no signal."""
    if signal is None:
        cv2.drawMarker(image, at, RED, cv2.MARKER_TILTED_CROSS, 14, 2, cv2.LINE_AA)
        return
    ink, shape = _MARKS.get(_DRAWN_AS.get(signal, signal), (BLACK, None))
    if shape is not None:
        cv2.drawMarker(image, at, ink, shape, 9, 1, cv2.LINE_AA)
    if bearing_deg is not None:
        bearing_rad = math.radians(bearing_deg)
        tip = (at[0] + round(16 * math.cos(bearing_rad)), at[1] + round(16 * math.sin(bearing_rad)))
        cv2.arrowedLine(image, at, tip, ink, 1, cv2.LINE_AA, tipLength=0.3)


def legend() -> Image:
    image = np.full((_CAPTION_PX + 4, WIDTH_PX, 3), WHITE, np.uint8)
    for index, signal in enumerate((*_MARKS, None)):
        _mark(image, (14 + 105 * index, 13), signal, 0.0 if signal is Signal.STEER else None)
        write_text(image, signal.value if signal else "left the path or collided", 36 + 105 * index, 18)
    return image


def strip(chart: Chart, record: WalkRecord) -> Image:
    image = chart.image.copy()
    track_px = np.array([chart.pixel(*spot) for spot in record.track_m], np.int32)
    cv2.polylines(image, [track_px], False, BLACK, 1, cv2.LINE_AA)
    for event in record.events:
        _mark(image, chart.pixel(event.x_m, event.z_m), event.signal, event.bearing_deg)
    caption = np.full((_CAPTION_PX, image.shape[1], 3), WHITE, np.uint8)
    failed = record.scores.get("goal", (1, 1))[0] == 0
    write_text(caption, describe(record), 4, 16, RED if failed else BLACK)
    return np.vstack([caption, image])


def describe(record: WalkRecord) -> str:
    counts = [
        f"{name} {record.scores[name][0]:.0f}"
        for name in ("departures", "collisions")
        if name in record.scores
    ]
    wearing = record.wearing
    words = (
        f"{record.kind.value} {record.seed}, {record.guide.value}, {record.lens_deg} degrees, "
        f"focal x{wearing.focal_ratio:.2f}, {wearing.height_m:.2f} m, "
        f"pitch {wearing.pitch_deg:.0f}, {wearing.light.value}: "
        f"{record.outcome.value} at {record.along_m:.0f} m after {record.duration_s:.0f} s"
    )
    return ", ".join([words, *counts]).replace("_", " ")


def contact_sheet(strips: Sequence[Image]) -> Image:
    columns: list[list[Image]] = [[legend()] for _ in range(min(_SHEET_COLUMNS, len(strips)))]
    for image in strips:
        min(columns, key=lambda column: sum(map(len, column))).append(image)
    stacks = [np.vstack(column) for column in columns]
    height_px = max(map(len, stacks))
    return np.hstack(
        [
            np.pad(stack, ((0, height_px - len(stack)), (0, 8), (0, 0)), constant_values=255)
            for stack in stacks
        ]
    )
