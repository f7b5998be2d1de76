"""A wall that fills the view can look just like a floor, so neither is taken for a path."""

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture

_WHOLE_VIEW_SHARE = 0.9  # with nothing else in sight, nothing shows which way the surface faces
_LARGE_SHARE = 0.4
_TEXTURE_CELLS = (80, 64)
_TEXTURE_LEVELS = 2  # of Laplacian; even a glossy floor shows more, over a quarter of its area
_TEXTURED_SHARE = 0.25


def may_be_a_wall(cells: NDArray[np.bool_], picture: Picture) -> bool:
    """Whether these cells fill the view, or fill much of it and are featureless."""
    area_share = np.count_nonzero(cells) / cells.size
    if not _LARGE_SHARE <= area_share < _WHOLE_VIEW_SHARE:
        return bool(area_share >= _WHOLE_VIEW_SHARE)
    grey = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), _TEXTURE_CELLS, interpolation=cv2.INTER_AREA)
    inside = cv2.erode(cv2.resize(cells.view(np.uint8), _TEXTURE_CELLS), np.ones((5, 5), np.uint8)) > 0
    textured = np.abs(cv2.Laplacian(grey, cv2.CV_16S)) > _TEXTURE_LEVELS
    return bool(np.count_nonzero(textured & inside) <= _TEXTURED_SHARE * np.count_nonzero(inside))
