"""Following a route: place the wearer on it, align them with it, and aim at a point a little further on."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from footwise.pose import wrap_deg
from footwise.records import PosedScene
from footwise.routes.alignment import Alignment
from footwise.routes.landmarks import MOST_SHIFT, Landmarks
from footwise.routes.lenses import aimed, is_much_wider, narrowed
from footwise.routes.offset import edge_weights, measure_offset
from footwise.routes.panorama import Cells32, SceneFeatures, peak_of
from footwise.routes.place import FINDS_MATCH, KEEPS_MATCH, PlaceBelief
from footwise.routes.shape import Floats
from footwise.routes.stride import USUAL_PACE_MPS, Stride

_AIM_S, _AIM_M = 2.5, (1.0, 3.0)  # further ahead cuts corners, and nearer takes them late
_REJOINS_M = 3.0  # from beside the line; less keeps closer to it, and steers for more of the time
_VIEWS_WHEN_PLACED = 9
_VIEWS_PER_S_WHEN_LOST = 200
_DECOYS_PER_SCENE = 2
_CHANCE_GAIN = 0.1
_TILT_GAIN = 0.3
_TURN_SD_DEG = 8.0  # between the tracker's turn and a match's
_MOST_EXCUSED, _EXCUSED_WITHIN_M = 0.9, 2.0
_PLACE_SD_M = 1.0
_MOST_TURN_COST = 2.0
_SKIPS_WITHIN_S = 0.5
_BEARING_HOLDS_S = 4.0  # on rotation alone


class Follower:
    def __init__(self, landmarks: Landmarks, with_priority: bool = True) -> None:
        self._with_priority = with_priority
        self.landmarks, self._shape = landmarks, landmarks.shape
        self.place, self._alignment = PlaceBelief(self._shape), Alignment()
        self.pace_mps = USUAL_PACE_MPS
        self._shifts_deg = np.arange(-MOST_SHIFT, MOST_SHIFT + 1) * landmarks.grid.column_deg
        self._chance: float | None = None  # the mean square of the decoys' scores
        self._next_decoy = 0
        self._tilt_deg = 0.0  # neither walk knew its pitch exactly
        self._aligned_s = -np.inf
        self._goal_deg, self.is_turning, self._nears_a_turn = 0.0, False, False

    def goal_deg(self, t_s: float) -> float | None:
        """The bearing to walk on, in the tracker's world."""
        is_fresh = t_s - self._aligned_s < _BEARING_HOLDS_S and self._alignment.is_known
        return self._goal_deg if self.place.is_placed and is_fresh else None

    def can_skip(self, t_s: float) -> bool:
        """Whether a scene may go unread. On a well-known straight, one for each view is enough."""
        return self.place.is_sure and not self._nears_a_turn and t_s - self._aligned_s < _SKIPS_WITHIN_S

    def see(self, seen: PosedScene, stride: Stride) -> None:
        self._move(stride)
        turn_deg = self._turn_from_here_deg(stride)
        seen = self._as_taught(seen, turn_deg)
        if (features := SceneFeatures.of(seen.scene, self._with_priority)) is None:
            self.place.doubt(stride.interval_s)
            return
        views, matches = self._match(features, seen, stride)
        is_in_view = abs(turn_deg + seen.pose.yaw_deg - stride.pose.yaw_deg) < self._shifts_deg[-1]
        self.place.weigh(views, self._evidence(views, matches, seen), stride, is_in_view)
        if not self.place.is_placed:
            return
        self._align(features, seen, views, matches)
        along_m, shape = self.place.along_m, self._shape
        ahead_m = min(max(shape.place_m(shape.time_s(along_m) + _AIM_S) - along_m, _AIM_M[0]), _AIM_M[1])
        if along_m + _AIM_M[1] > shape.length_m:
            ahead_m = _AIM_M[1]
        aim_deg = shape.bearing_deg(along_m, self._alignment.right_m * ahead_m / _REJOINS_M, ahead_m)
        self._goal_deg = aim_deg - self._alignment.north_deg
        self.is_turning = any(turn.start_m <= along_m <= turn.end_m for turn in shape.turns)
        self._nears_a_turn = any(turn.start_m - _AIM_M[1] <= along_m <= turn.end_m for turn in shape.turns)

    def _move(self, stride: Stride) -> None:
        alignment, walked_m = self._alignment, stride.walked_m or 0.0
        advance_m, right_m = walked_m, alignment.right_m
        if stride.heading_deg is not None and alignment.is_known and self.place.is_placed:
            walked_deg = stride.pose.yaw_deg + stride.heading_deg + alignment.north_deg
            advance_m, right_m = self._shape.after_walking(self.place.along_m, right_m, walked_m, walked_deg)
        alignment.move(stride.interval_s, walked_m, right_m)
        if not stride.is_tracked:
            alignment.forget_north()
        if not self.place.is_placed:
            alignment.forget_side()
        if walked_m:
            self.pace_mps += (walked_m / stride.interval_s - self.pace_mps) * min(stride.interval_s / 2, 1)
        self.place.move(replace(stride, walked_m=max(advance_m, 0.0)) if walked_m else stride)

    def _as_taught(self, seen: PosedScene, turn_deg: float) -> PosedScene:
        """A much wider camera is cut down to the route's lens, and pointed the way that the teacher faced."""
        landmarks, pose = self.landmarks, seen.pose
        if not is_much_wider(seen.camera, landmarks.lens):
            return seen
        pitch_deg = landmarks.grid.elevation_deg - self._tilt_deg
        aim = aimed(landmarks.lens, seen.camera, pose, pose.yaw_deg - turn_deg, pitch_deg)
        return narrowed(seen, landmarks.lens, aim, landmarks.model)

    def _match(
        self, features: SceneFeatures, seen: PosedScene, stride: Stride
    ) -> tuple[NDArray[np.intp], Floats]:
        """The likeliest views, and their matches by shift in rows and in columns."""
        landmarks, is_placed = self.landmarks, self.place.is_convinced
        count = _VIEWS_WHEN_PLACED * (1 if stride.is_tracked else 2)
        if not is_placed:
            count = round(_VIEWS_PER_S_WHEN_LOST * min(max(stride.interval_s, 0.2), 1))
        views = self.place.likeliest_views(count)
        decoy_count = _DECOYS_PER_SCENE if self._chance and is_placed else landmarks.decoy_count // 2
        decoys = (self._next_decoy + np.arange(decoy_count)) % landmarks.decoy_count
        self._next_decoy += decoy_count
        pose = replace(seen.pose, pitch_deg=seen.pose.pitch_deg + self._tilt_deg)
        query = landmarks.query(features, seen.camera, pose, spare_rows=1 if is_placed else 2)
        found = landmarks.compare(query, views, decoys)
        chance = float(np.mean(found.decoy_scores**2)) + 1e-9
        gain = min(_CHANCE_GAIN * decoy_count / _DECOYS_PER_SCENE, 1) if self._chance else 1
        self._chance = (self._chance or 0.0) + gain * (chance - (self._chance or 0.0))
        matches = found.scores / np.sqrt(self._chance)
        if self._alignment.is_known:
            misses_deg = self._turns_deg(seen.pose.yaw_deg, views)[:, None] - self._shifts_deg
            matches -= np.minimum(
                0.5 * misses_deg**2 / (_TURN_SD_DEG**2 + self._alignment.north_variance), _MOST_TURN_COST
            )[:, None]
        return views, matches

    def _evidence(self, views: NDArray[np.intp], matches: Floats, seen: PosedScene) -> Floats:
        """A view further on that faces another way cannot match, which says nothing against being there.

        Otherwise someone who walks straight on at a corner would seem never to reach it.
        """
        best: Floats = matches.max(axis=(1, 2))
        if not (self.place.is_placed and self._alignment.is_known):
            return best
        is_near = np.abs(self._shape.views_m[views] - self.place.along_m) < _EXCUSED_WITHIN_M
        turns_deg, witness = np.abs(self._turns_deg(seen.pose.yaw_deg, views)), (best * is_near).argmax()
        excused = ((turns_deg - turns_deg[witness]) / self._shifts_deg[-1]).clip(0, _MOST_EXCUSED)
        return np.asarray(best + is_near * (views > views[witness]) * excused * (best[witness] - best))

    def _turns_deg(self, yaw_deg: float, views: NDArray[np.intp]) -> Floats:
        """How far the head should be turned from each view's, by the tracker."""
        return wrap_deg(yaw_deg + self._alignment.north_deg - self._shape.views_yaw_deg[views])

    def _turn_from_here_deg(self, stride: Stride) -> float:
        if not (self.place.is_placed and self._alignment.is_known):
            return 0.0
        nearest = np.array([np.abs(self._shape.views_m - self.place.along_m).argmin()])
        return float(self._turns_deg(stride.pose.yaw_deg, nearest)[0])

    def _align(
        self, features: SceneFeatures, seen: PosedScene, views: NDArray[np.intp], matches: Floats
    ) -> None:
        away_m = np.abs(self._shape.views_m[views] - self.place.along_m)
        chosen = int((matches.max(axis=(1, 2)) - 2 * away_m**2).argmax())
        view, match = int(views[chosen]), np.asarray(matches[chosen], np.float32)
        if match.max() < KEEPS_MATCH - 0.5:
            return
        rows, columns = _peak(match)
        tilt_deg = rows * self.landmarks.grid.row_deg
        pose = replace(seen.pose, pitch_deg=seen.pose.pitch_deg + self._tilt_deg + tilt_deg)
        if match.max() > FINDS_MATCH:
            self._tilt_deg = min(max(self._tilt_deg + _TILT_GAIN * tilt_deg, -15), 15)
        grid, turn_deg = self.landmarks.fine_grid, columns * self.landmarks.grid.column_deg
        positions = grid.positions(seen.camera, pose)
        now = self.landmarks.live_detail(features, positions, edge_weights(seen.scene, positions))
        then = self.landmarks.detail(view)
        # In a corner, the line leaves the view's axis, and a step aside from one is not that from the other.
        line_m, bend_deg = self._shape.from_view(view, self.place.along_m)
        slant = max(math.cos(math.radians(bend_deg)), 0.3)
        expected_m = line_m + slant * self._alignment.right_m
        offset, error = measure_offset(now, then, grid, turn_deg, expected_m, pose.height_m)
        scales = np.array([1, 1 / slant])
        offset, error = (offset - (0, line_m)) * scales, error * np.outer(scales, scales)
        error[1, 1] += (_PLACE_SD_M * math.sin(math.radians(bend_deg)) / slant) ** 2
        self._alignment.see(offset, error, float(self._shape.views_yaw_deg[view]) - pose.yaw_deg)
        self._aligned_s = seen.scene.t_s


def _peak(match: Cells32) -> tuple[float, float]:
    """The best shift, in rows and columns from none."""
    row, column = np.unravel_index(match.argmax(), match.shape)
    return peak_of(match[:, column])[0] - len(match) // 2, peak_of(match[row])[0] - MOST_SHIFT
