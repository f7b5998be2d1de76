"""A picture of a route: its plan, beside a view of each turn and note."""

import math
import textwrap
import unicodedata
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from footwise.routes.file import TaughtRoute
from footwise.routes.landmarks import picture_of
from footwise.routes.lenses import taught_lens
from footwise.routes.shape import STEP_M, RouteShape
from footwise_tools.common.wording import clock
from footwise_tools.trying.route.summary import headline, itinerary
from footwise_tools.trying.route.weak_stretches import WeakStretch

_PLAN_PX, _MARGIN_PX, _TITLE_PX = 560, 40, 64
_VIEW_PX, _CAPTION_PX, _GAP_PX = 240, 46, 12
_COLUMNS, _MOST_VIEWS = 3, 60
_LINE, _WEAK = "#1553b7", "#d55e00"


def draw_route(route: TaughtRoute, stretches: Sequence[WeakStretch]) -> Image.Image:
    shape, lens, stops = RouteShape(route.views), taught_lens(route), itinerary(route)
    stops = stops if len(stops) <= _MOST_VIEWS else [*stops[: _MOST_VIEWS - 1], stops[-1]]
    aspect = (lens.height_px / lens.fy_px) / (lens.width_px / lens.fx_px)
    view_px = _VIEW_PX, round(_VIEW_PX * min(aspect, 2))
    row_px = view_px[1] + _CAPTION_PX
    height_px = _TITLE_PX + max(math.ceil(len(stops) / _COLUMNS) * row_px, _PLAN_PX)
    image = Image.new("RGB", (_PLAN_PX + _COLUMNS * (_VIEW_PX + _GAP_PX), height_px), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(16)
    pen.text((12, 8), _unaccented(headline(route)), "black", ImageFont.load_default(22))
    key = "The plan is worked out from the walk alone, so it bends over distance."
    pen.text((12, 38), key + " Orange dots mark where it may be lost." * bool(stretches), "black", font)

    points_px = _plan_px(shape)
    times_s, is_weak = np.interp(shape.along_m, shape.views_m, shape.views_s), np.zeros(len(points_px), bool)
    for stretch in stretches:
        is_weak |= (times_s >= stretch.from_s) & (times_s <= stretch.to_s)
    pen.line(points_px, _LINE, 4, joint="curve")
    for point in np.flatnonzero(is_weak)[:: max(len(points_px) // 100, 1)]:
        _disc(pen, points_px[point], 5, _WEAK)
    for index, (t_s, words) in enumerate(stops):
        spot_px = points_px[min(round(shape.place_m(t_s) / STEP_M), len(points_px) - 1)]
        _disc(pen, spot_px, 12, "black")
        pen.text(spot_px, str(index + 1), "white", font, anchor="mm")
        row, column = divmod(index, _COLUMNS)
        left, top = _PLAN_PX + column * (_VIEW_PX + _GAP_PX), _TITLE_PX + row * row_px
        view = route.views[int(np.abs(shape.views_s - t_s).argmin())]
        image.paste(Image.fromarray(picture_of(view, route.name)[..., ::-1]).resize(view_px), (left, top))
        caption = f"{index + 1}. {clock(t_s)} {_unaccented(words)}"
        caption = textwrap.fill(caption, 30, max_lines=2, placeholder="...")
        pen.text((left, top + view_px[1] + 2), caption, "black", font)
    return image


def _plan_px(shape: RouteShape) -> list[tuple[float, float]]:
    """The walk sets off up the page."""
    points_m = np.column_stack([shape.x_m, -shape.z_m])
    low_m, high_m = points_m.min(axis=0), points_m.max(axis=0)
    scale = (_PLAN_PX - 2 * _MARGIN_PX) / max((high_m - low_m).max(), 1.0)
    centred_px = (points_m - (low_m + high_m) / 2) * scale + _PLAN_PX / 2
    return [(x, y + _TITLE_PX) for x, y in centred_px]


def _unaccented(words: str) -> str:
    """Pillow's own font has no accents."""
    return "".join(part for part in unicodedata.normalize("NFKD", words) if not unicodedata.combining(part))


def _disc(pen: ImageDraw.ImageDraw, centre_px: tuple[float, float], radius_px: int, colour: str) -> None:
    x, y = centre_px
    pen.ellipse((x - radius_px, y - radius_px, x + radius_px, y + radius_px), colour)
