"""What the aid saw and said around each mark."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

import numpy as np

from footwise.fieldlog.schema import Maps
from footwise_tools.field.summary import Moment, Summary
from footwise_tools.field.words import given_words
from footwise_tools.report.page import image_uri
from footwise_tools.report.tables import Table
from footwise_tools.wording import clock, length

_PICTURE_OFFSETS_S = (-4, -2, 0)  # the wearer presses after whatever happened
_PICTURE_TOLERANCE_S = 0.5
_MAP_SCALE = 16


@dataclass(frozen=True, slots=True)
class MomentView:
    title: str
    note: str
    said: Table
    pictures: list[tuple[str, str, str]]  # each with its description and its caption


def view_moment(summary: Summary, moment: Moment, with_pictures: bool) -> MomentView:
    mark = moment.mark
    before_s, after_s = summary.mark_window_s()
    first = bisect_left(summary.spans, mark.t_s - before_s, key=lambda span: span.end_s)
    last = bisect_right(summary.spans, mark.t_s + after_s, key=lambda span: span.first.t_s)
    rows = [
        (_offset_words(span.first.t_s - mark.t_s), given_words(span.first), length(span.duration_s))
        for span in summary.spans[first:last]
    ]
    time = clock(mark.t_s - summary.walk.start_s, True)
    pictures = _photos(summary, mark.t_s, time) if with_pictures else []
    if moment.maps is not None and with_pictures:
        pictures.append(_map_picture(moment.maps))
    return MomentView(f"Mark at {time}", mark.note, Table(("From", "Cue", "Lasting"), rows), pictures)


def _offset_words(offset_s: float) -> str:
    return (
        "at the mark"
        if abs(offset_s) < 0.05
        else f"{length(abs(offset_s))} {'after' if offset_s > 0 else 'before'}"
    )


def _photos(summary: Summary, mark_s: float, time: str) -> list[tuple[str, str, str]]:
    start_s = mark_s + _PICTURE_OFFSETS_S[0] - _PICTURE_TOLERANCE_S
    photos = list(summary.walk.photos_between(start_s, mark_s + _PICTURE_TOLERANCE_S))
    pictures = []
    for offset_s in _PICTURE_OFFSETS_S if photos else ():
        misses_s = [abs(photo.t_s - mark_s - offset_s) for photo in photos]
        if min(misses_s) <= _PICTURE_TOLERANCE_S:
            uri = image_uri(photos[int(np.argmin(misses_s))].data, "image/jpeg")
            when = _offset_words(offset_s)
            pictures.append(
                (uri, f"A picture from the head camera, for the mark at {time}", f"The view {when}")
            )
    return pictures


def _map_picture(maps: Maps) -> tuple[str, str, str]:
    import cv2

    from footwise_tools.field.maps import blank_picture, draw_logged_maps

    picture = draw_logged_maps(maps, blank_picture((maps.width * _MAP_SCALE, maps.height * _MAP_SCALE)))
    path = np.frombuffer(maps.path, np.uint8).reshape(maps.height, maps.width) >= 128
    description = "The aid saw no path."
    if path.any():
        side = ("left", "middle", "right")[int(3 * (np.nonzero(path)[1].mean() + 0.5) / maps.width)]
        description = f"The path filled {path.mean():.0%} of the view, centred in the {side} third."
    uri = image_uri(cv2.imencode(".jpg", picture)[1].tobytes(), "image/jpeg")
    return uri, description, "At the mark: path in green, priority in magenta"
