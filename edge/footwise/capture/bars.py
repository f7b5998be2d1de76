"""The black bars that fit a picture into a frame of another shape. The aid would take them for the world."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from footwise.records import Picture

_BLACK = 24  # a bar may be 16 where the video's range is misread, and a codec rings beside its edge
_LEAST_SHARE, _MOST_SHARE = 0.02, 0.4  # of the frame, for one bar; portrait in landscape gives 0.34
_LIT_SHARE = 0.25  # of the first line inside a bar. Darkness has no such straight edge.
_SLACK_PX = 2  # a bar's edge may be soft, and two bars may differ by a line


@dataclass(frozen=True, slots=True)
class Bars:
    """The share of the frame that each of two equal bars takes."""

    above: float = 0.0  # and below
    beside: float = 0.0

    def __bool__(self) -> bool:
        return bool(self.above or self.beside)

    def margins_px(self, width_px: int, height_px: int) -> tuple[int, int]:
        return round(self.beside * width_px), round(self.above * height_px)

    def inside(self, picture: Picture) -> Picture:
        if not self:
            return picture
        height_px, width_px = picture.shape[:2]
        left_px, top_px = self.margins_px(width_px, height_px)
        return np.ascontiguousarray(picture[top_px : height_px - top_px, left_px : width_px - left_px])


def find_bars(picture: Picture) -> Bars | None:
    """None if the picture is too dark to tell."""
    if all(edge.max() > _BLACK for edge in (picture[:2], picture[:, :2])):
        return Bars()
    is_lit = picture[..., 1] > _BLACK
    above = _bar_share(is_lit)
    top_px = round((above or 0) * len(is_lit))
    beside = _bar_share(is_lit[top_px : len(is_lit) - top_px].T)
    return None if above is None or beside is None else Bars(above, beside)


def _bar_share(is_lit: NDArray[np.bool_]) -> float | None:
    """For the bars that run along the first and the last rows."""
    lit_shares, count = is_lit.mean(axis=1), len(is_lit)
    first, last = (
        int(np.argmax(side > 0.01)) if side.any() else count for side in (lit_shares, lit_shares[::-1])
    )
    if min(first, last) < _LEAST_SHARE * count:
        return 0.0
    bar_px = max(first, last)
    if bar_px > _MOST_SHARE * count or abs(first - last) > _SLACK_PX:
        return None
    is_sharp = min(lit_shares[bar_px + _SLACK_PX], lit_shares[-1 - bar_px - _SLACK_PX]) > _LIT_SHARE
    return bar_px / count if is_sharp else None
