"""A held line: a route of one view, which is renewed as it is approached.

The tracker carries the line's bearing while the head turns. Matching what lies far along the line bounds its
drift, and undoes the false turn that it measures when a bus fills the view.
"""

import math
from collections import deque
from dataclasses import dataclass, replace

from footwise.camera import Camera
from footwise.pose import Pose, wrap_deg
from footwise.routes.panorama import Cells32, Panorama, SceneFeatures, best_shift
from footwise.routes.stride import Stride

_AIM_M = 4.0  # further than on a route, since the side is only dead-reckoned
_ROWS, _COLUMNS = 5, 32
_LOWEST_DEG = -12.0  # lower ground is so near that a step changes it
_ZOOM_STEP = 1.06
_NEAR_TRIES = ((0, 0), (1, 0), (0, 1), (0, -1))  # steps of zoom and of tilt
_FAR_TRIES = ((-1, 0), (2, 0), (4, 0), (0, 2), (0, -2), (0, 4), (0, -4))  # the pitch jumps on setting off
_MATCHED, _WELL_MATCHED = 0.33, 0.5  # mean cosines; an unrelated view reaches about 0.2
_RENEW_M = {True: 0.7, False: 2.5}  # by whether the newest view matches poorly
_RENEW_ZOOM = 1.15
_STILL_FOR_S = 0.55  # a new view must stay put for this long, or it may show a vehicle
_VIEWS_KEPT = 3
_AGREES_DEG = 1.5
# Standard deviations of the line's bearing.
_MATCH_SD_DEG, _STEERS_SD_DEG, _MOST_SD_DEG = 1.0, 4.0, 12.0
_DRIFT_SD_DPS, _UNSEEN_SD_DPS, _UNTRACKED_SD_DPS = 0.3, 2.0, 10.0
_LOST_AFTER_S = 3.5  # without steering; a bus passes in less
_ALONG_DEG = 25.0
_WALKING_DOUBT = 0.3  # of the full doubt; less steers on for longer when the far side is out of sight
_MOST_OFF_DEG = 50.0  # travel that is further off the line is traffic, misread
_TRAFFIC_LINGERS_S = 1.5  # in the measured way of travel, after it has stopped hiding the line
_FASTEST_MPS = 2.2
_PACE_GAIN = 0.1


@dataclass(slots=True)
class _View:
    cells: Cells32  # centred on the line
    t_s: float
    along_m: float
    zoom: float = 1.0  # how much it has grown since
    tilt_deg: float = 0.0


@dataclass(frozen=True, slots=True)
class _Match:
    score: float
    error_deg: float  # of the bearing that the tracker carried
    zoom: float
    tilt_deg: float
    search: "_Search"


@dataclass(frozen=True, slots=True)
class _Search:
    features: SceneFeatures
    camera: Camera
    pose: Pose
    line_deg: float  # where the line is sought, from the camera's axis


class HeldLine:
    def __init__(self, bearing_deg: float, t_s: float) -> None:
        self.bearing_deg = bearing_deg  # in the tracker's world
        self.along_m = self.right_m = self._pace_mps = self._off_deg = 0.0
        self._sd_deg = _MATCH_SD_DEG
        self._views: deque[_View] = deque(maxlen=_VIEWS_KEPT)
        self._new_view: _View | None = None
        self._yaw_deg: float | None = None
        self._doubted_deg: float | None = None  # the last match's error, if it was too large to take at once
        self._last_sight: _Search | None = None
        self._known_s = t_s
        self._hidden_s = -math.inf  # when the line last should have been in sight, and was not

    def goal_deg(self, t_s: float) -> float | None:
        if self._sd_deg > _STEERS_SD_DEG or self.is_lost(t_s):
            return None
        return self.bearing_deg - math.degrees(math.atan2(self.right_m, _AIM_M))

    def is_lost(self, t_s: float) -> bool:
        return t_s - self._known_s > _LOST_AFTER_S

    def see(self, features: SceneFeatures, camera: Camera, stride: Stride) -> None:
        line_deg = wrap_deg(self.bearing_deg - stride.pose.yaw_deg)
        search = _Search(features, camera, stride.pose, line_deg)
        is_facing = abs(line_deg) < camera.hfov_deg / 3
        off_deg = None if stride.heading_deg is None else wrap_deg(stride.heading_deg - line_deg)
        # A vehicle can pass for a turn or for a step aside, but seldom for a walk along the line.
        walks_along = stride.is_tracked and off_deg is not None and abs(off_deg) < _ALONG_DEG
        match = self._find(search) if abs(line_deg) < camera.hfov_deg / 2 + self._sd_deg else None
        if match is None and self._sd_deg >= _MOST_SD_DEG:
            match = self._find_as_last_seen(search)
        is_seen = self._correct(match)
        if match and is_seen:
            self._last_sight = match.search
        is_missed = is_facing and bool(self._views) and not is_seen
        self._widen(stride, (_WALKING_DOUBT if walks_along else 1.0) * is_missed)
        self._hidden_s = stride.t_s if is_missed else self._hidden_s
        is_hidden = stride.t_s - self._hidden_s < _TRAFFIC_LINGERS_S
        self._walk(stride, off_deg, _ALONG_DEG if is_hidden else _MOST_OFF_DEG)
        if self._sd_deg > _STEERS_SD_DEG:
            self._new_view = None
            return
        self._known_s = stride.t_s
        if is_facing:
            search = replace(search, line_deg=wrap_deg(self.bearing_deg - stride.pose.yaw_deg))
            self._renew(search, stride.t_s, match, is_sure=is_seen or walks_along or not self._views)

    def _correct(self, match: _Match | None) -> bool:
        """A large error counts only when the next match agrees, as one with a moving thing would not."""
        doubted_deg, self._doubted_deg = self._doubted_deg, None
        if match is None:
            return False
        is_small = abs(match.error_deg) < _AGREES_DEG and self._sd_deg <= _STEERS_SD_DEG
        if not (is_small or (doubted_deg is not None and abs(match.error_deg - doubted_deg) < _AGREES_DEG)):
            self._doubted_deg = match.error_deg
            return False
        gain = self._sd_deg**2 / (self._sd_deg**2 + _MATCH_SD_DEG**2)
        self.bearing_deg += gain * match.error_deg
        self._sd_deg *= math.sqrt(1 - gain)
        return True

    def _widen(self, stride: Stride, doubt: float) -> None:
        """While the line should be in sight and is not, any turn that the tracker measures may be false."""
        last_deg, self._yaw_deg = self._yaw_deg, stride.pose.yaw_deg
        if last_deg is None:
            return
        rate_dps = max(doubt * _UNSEEN_SD_DPS, _DRIFT_SD_DPS)
        turned_deg = abs(wrap_deg(stride.pose.yaw_deg - last_deg)) * (doubt if stride.is_tracked else 1.0)
        rate_dps = rate_dps if stride.is_tracked else _UNTRACKED_SD_DPS
        growth_deg = rate_dps * stride.interval_s + turned_deg / 2
        self._sd_deg = min(self._sd_deg + growth_deg, max(_MOST_SD_DEG, self._sd_deg + turned_deg / 4))

    def _walk(self, stride: Stride, off_deg: float | None, most_off_deg: float) -> None:
        """Where the steps cannot be measured, they are taken to go on as before, at a careful pace."""
        walked_m = stride.walked_m
        is_aside = abs(off_deg or 0.0) > most_off_deg
        if walked_m is None or is_aside or walked_m > _FASTEST_MPS * stride.interval_s:
            walked_m = self._pace_mps * stride.interval_s / 2
        else:
            self._pace_mps += _PACE_GAIN * (walked_m / stride.interval_s - self._pace_mps)
            if off_deg is not None and self._sd_deg <= _STEERS_SD_DEG:
                self._off_deg = off_deg
        self.along_m += walked_m
        self.right_m += walked_m * math.sin(math.radians(self._off_deg))

    def _renew(self, search: _Search, t_s: float, match: _Match | None, is_sure: bool) -> None:
        new = self._new_view
        if new is None:
            newest = self._views[-1] if self._views else None
            is_poor = match is None or match.score < _WELL_MATCHED or match.zoom > _RENEW_ZOOM
            is_due = newest is None or self.along_m - newest.along_m > _RENEW_M[is_poor]
            if is_sure and is_due:
                self._new_view = _View(self._cells(search, 1.0, 0.0), t_s, self.along_m)
        elif t_s - new.t_s >= _STILL_FOR_S:
            again, self._new_view = self._best(search, new, _NEAR_TRIES), None
            if again.score > _MATCHED and abs(again.error_deg) < _AGREES_DEG:
                self._views.append(new)
            elif not self._views:  # traffic hides the far side, so only the tracker holds the line
                self._sd_deg += _UNSEEN_SD_DPS * _STILL_FOR_S / 2

    def _find(self, search: _Search) -> _Match | None:
        """The newest view that matches, sought first at about the size and tilt at which it last did."""
        for view in reversed(self._views):
            for tries in (_NEAR_TRIES, _FAR_TRIES)[: 1 + (view is self._views[-1])]:
                if (best := self._best(search, view, tries)).score > _MATCHED:
                    view.zoom, view.tilt_deg = best.zoom, best.tilt_deg
                    return best
        return None

    def _find_as_last_seen(self, search: _Search) -> _Match | None:
        """A bus drags the tracker's yaw, tilt and lens a long way, while the wearer's head stays put."""
        last = self._last_sight or search
        pose = replace(last.pose, yaw_deg=search.pose.yaw_deg)
        ahead = self._find(_Search(search.features, last.camera, pose, line_deg=0.0))
        return ahead if ahead and ahead.score > _WELL_MATCHED else None

    def _best(self, search: _Search, view: _View, tries: tuple[tuple[int, int], ...]) -> _Match:
        matches, column_deg = [], search.camera.hfov_deg / _COLUMNS
        moved_deg = wrap_deg(search.pose.yaw_deg + search.line_deg - self.bearing_deg)
        reach = math.ceil(2 * self._sd_deg / column_deg) + 1
        for zooms, tilts in tries:
            zoom = view.zoom * _ZOOM_STEP**zooms
            tilt_deg = view.tilt_deg + tilts * search.camera.vfov_deg / 20
            shift, score = best_shift(self._cells(search, zoom, tilt_deg), view.cells, reach)
            error_deg = moved_deg - shift * zoom * column_deg
            matches.append(_Match(score * (abs(shift) < reach), error_deg, zoom, tilt_deg, search))
        return max(matches, key=lambda match: match.score)

    def _cells(self, search: _Search, zoom: float, tilt_deg: float) -> Cells32:
        """What lies about the line's far end, which grows about that point as it is approached."""
        camera, line_deg = search.camera, search.line_deg
        row_deg, column_deg = camera.vfov_deg / 10 * zoom, camera.hfov_deg / _COLUMNS * zoom
        middle_deg = _LOWEST_DEG * zoom + row_deg * (_ROWS - 1) / 2
        grid = Panorama(_ROWS, _COLUMNS, row_deg, column_deg, middle_deg, line_deg)
        pose = replace(search.pose, pitch_deg=search.pose.pitch_deg + tilt_deg)
        return search.features.upright_detail(grid.positions(camera, pose)) * grid.far_weights()
