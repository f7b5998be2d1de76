"""Gathering what the review of a video needs, in the same pass as the aid: events, pictures and the track."""

import heapq
from collections import deque
from dataclasses import dataclass, field

from footwise.camera import Camera
from footwise.cues import CueKind
from footwise.records import Picture, Result
from footwise_tools.common.overlay import draw_guidance
from footwise_tools.common.pages.pictures import as_jpeg, page_sized, with_people_blurred
from footwise_tools.logs.events import CueFrame, EventFinder, WalkEvent
from footwise_tools.logs.moves import DeadReckoning, NextMove, Track, sequels
from footwise_tools.logs.report.events import PICTURE_ORDER, Sequel
from footwise_tools.trying.route.diary import RouteDiary
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.quick_survey import QuickSurvey
from footwise_tools.trying.walks.spans import HAZARD_LABELS, Span

_RECENT_EVERY_S, _RECENT_COUNT = 0.5, 9  # reaches back to the cause of a halt
_COVER_S = 2.0  # by then the aid has found the path
_HAZARD_SEEN_S = 2.0  # before it is reached; later it is often under the view


@dataclass(frozen=True, slots=True)
class Pictures:
    """What a review keeps of each clip."""

    most: int
    blurs: bool = True

    def finished(self, picture: Picture, result: Result, camera: Camera) -> bytes:
        small = page_sized(picture)
        return as_jpeg(draw_guidance(with_people_blurred(small) if self.blurs else small, result, camera))


@dataclass(frozen=True, slots=True)
class Review:
    followed: list[tuple[WalkEvent, Sequel]]
    tracks: list[Track]
    jpegs: dict[float, bytes]  # by the time that was asked for
    lacks_pictures: bool
    cover: bytes | None  # for a page with no event to show
    route: RouteDiary = field(default_factory=RouteDiary)


def hazard_picture_s(span: Span) -> float:
    return max(span.from_s, span.to_s - _HAZARD_SEEN_S)


class Reviewer:
    def __init__(self, clip: Clip, true_camera: Camera, height_m: float, pictures: Pictures) -> None:
        self._pictures, self._road_sign = pictures, clip.road_sign
        self._finder, self._reckoning = EventFinder(), DeadReckoning()
        self._route = RouteDiary()
        self._survey = QuickSurvey(true_camera, height_m)
        hazards = (span for span in clip.spans if span.label in HAZARD_LABELS)
        self._due_s = deque(sorted(map(hazard_picture_s, hazards)))
        self._recent: deque[tuple[Picture, Result]] = deque(maxlen=_RECENT_COUNT)
        self._kept: list[tuple[int, float, float, bytes]] = []  # a heap, with the first to drop on top
        self._cover: tuple[Picture, Result, Camera] | None = None
        self._lacks_pictures = self._steers_roadward = False

    def add(self, picture: Picture, result: Result, camera: Camera) -> None:
        """`camera` is what the aid was told."""
        t_s, cue, motion = result.t_s, result.cue, result.motion
        self._survey.add(t_s, picture)
        self._route.add(result)
        self._reckoning.add(t_s, motion.yaw_dps, motion.heading_deg, motion.speed_mps)
        reason = cue.reason.value if cue.reason else None
        found = self._finder.add(
            CueFrame(
                t_s, cue.kind.value, cue.serial, reason, cue.direction_deg, cue.hazard_deg, motion.speed_mps
            )
        )
        if not self._pictures.most:
            return
        if not self._recent or t_s - self._recent[-1][1].t_s >= _RECENT_EVERY_S:
            self._recent.append((page_sized(picture), result))
            if t_s <= _COVER_S:
                self._cover = *self._recent[-1], camera
        for event in found:
            view = min([(picture, result), *self._recent], key=lambda one: abs(one[1].t_s - event.picture_s))
            self._keep(event.picture_s, PICTURE_ORDER.index(event.kind), *view, camera)
        while self._due_s and self._due_s[0] <= t_s:
            self._keep(self._due_s.popleft(), 0, picture, result, camera)
        is_roadward = cue.kind is CueKind.STEER and (cue.direction_deg or 0) * self._road_sign > 0
        if is_roadward and not self._steers_roadward:
            self._keep(t_s, 0, picture, result, camera)
        self._steers_roadward = is_roadward

    def finish(self) -> Review:
        """The survey shares nothing with the aid, so it has the first word. It finds no one who stands."""
        events, tracks = self._finder.events(), self._survey.finish()
        times_s = [event.t_s for event in events]
        surveyed, reckoned = sequels(tracks, times_s), sequels(self._reckoning.tracks(), times_s)
        followed = [
            (event, Sequel(own, True) if move is NextMove.UNKNOWN else Sequel(move, False))
            for event, move, own in zip(events, surveyed, reckoned, strict=True)
        ]
        jpegs = {t_s: jpeg for *_, t_s, jpeg in self._kept}
        return Review(
            followed,
            tracks,
            jpegs,
            self._lacks_pictures,
            self._cover and self._pictures.finished(*self._cover),
            self._route,
        )

    def _keep(self, t_s: float, rank: int, picture: Picture, result: Result, camera: Camera) -> None:
        """With no room left, the latest picture of the least grave kind goes."""
        if len(self._kept) == self._pictures.most:
            self._lacks_pictures = True
            if self._kept[0][0] >= -rank:
                return
            heapq.heappop(self._kept)
        heapq.heappush(self._kept, (-rank, -t_s, t_s, self._pictures.finished(picture, result, camera)))
