"""What the aid saw and said around each mark."""

from dataclasses import dataclass

import numpy as np

from footwise.fieldlog.schema import LoggedMaps
from footwise_tools.common.pages.page import jpeg_uri
from footwise_tools.common.pages.pictures import as_jpeg
from footwise_tools.common.wording import clock, length
from footwise_tools.logs.maps import blank_picture, draw_logged_maps
from footwise_tools.logs.report.log_events import PagePictures
from footwise_tools.logs.report.tables import WordTable
from footwise_tools.logs.summary import MarkedMoment, WalkSummary
from footwise_tools.logs.words import given_words

_PICTURE_OFFSETS_S = (-4, -2, 0)  # the wearer presses after whatever happened
_MAP_SCALE = 16


@dataclass(frozen=True, slots=True)
class MomentView:
    title: str
    note: str
    said: WordTable
    pictures: list[tuple[str, str, str]]  # each with its description and its caption


def view_moment(summary: WalkSummary, moment: MarkedMoment, album: PagePictures | None) -> MomentView:
    mark = moment.mark
    before_s, after_s = summary.mark_window_s()
    rows = [
        (_offset_words(spell.first.t_s - mark.t_s), given_words(spell.first), length(spell.duration_s))
        for spell in summary.spells_between(mark.t_s - before_s, mark.t_s + after_s)
    ]
    time = clock(mark.t_s - summary.walk.start_s, True)
    pictures = _photos(summary, mark.t_s, time, album) if album else []
    if moment.maps is not None and album:
        pictures.append(_map_picture(moment.maps))
    return MomentView(f"Mark at {time}", mark.note, WordTable(("From", "Cue", "Lasting"), rows), pictures)


def _offset_words(offset_s: float) -> str:
    side = "after" if offset_s > 0 else "before"
    return "at the mark" if abs(offset_s) < 0.05 else f"{length(abs(offset_s))} {side}"


def _photos(
    summary: WalkSummary, mark_s: float, time: str, album: PagePictures
) -> list[tuple[str, str, str]]:
    jpegs = {offset_s: album.jpeg_at(summary, mark_s + offset_s) for offset_s in _PICTURE_OFFSETS_S}
    description = f"A picture from the head camera, for the mark at {time}"
    return [
        (jpeg_uri(jpeg), description, f"The view {_offset_words(offset_s)}")
        for offset_s, jpeg in jpegs.items()
        if jpeg
    ]


def _map_picture(maps: LoggedMaps) -> tuple[str, str, str]:
    picture = draw_logged_maps(maps, blank_picture((maps.width * _MAP_SCALE, maps.height * _MAP_SCALE)))
    path = np.frombuffer(maps.path, np.uint8).reshape(maps.height, maps.width) >= 128
    description = "The aid saw no path."
    if path.any():
        side = ("left", "middle", "right")[int(3 * (np.nonzero(path)[1].mean() + 0.5) / maps.width)]
        description = f"The path filled {path.mean():.0%} of the view, centred in the {side} third."
    return jpeg_uri(as_jpeg(picture)), description, "At the mark: path in green, priority in magenta"
