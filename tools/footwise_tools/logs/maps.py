"""Drawing the small maps that every log holds, with or without pictures."""

import numpy as np

from footwise.fieldlog.schema import LoggedMaps
from footwise.records import Picture
from footwise_tools.common.overlay import draw_maps

_GREY = 70


def draw_logged_maps(maps: LoggedMaps, picture: Picture) -> Picture:
    priority, path = (
        np.divide(np.frombuffer(cells, np.uint8), 255, dtype=np.float32).reshape(maps.height, maps.width)
        for cells in (maps.priority, maps.path)
    )
    return draw_maps(picture, priority, path)


def blank_picture(size_px: tuple[int, int]) -> Picture:
    return np.full((size_px[1], size_px[0], 3), _GREY, np.uint8)
