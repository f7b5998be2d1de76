"""Kerbs, stairs and platform edges: where level ground gives way to ground at another level."""

from collections.abc import Sequence

import numpy as np

from footwise.cues import Reason
from footwise.motion.geometry import Flags, Indices
from footwise.motion.relief import LANE_M, OFFSETS_M, RANGES_M, Relief
from footwise.motion.sighting import Outlook, Sighting

_MIN_MATCH = 0.36  # correlation; noise alone seldom reaches it in one patch
_MIN_POOLED_MATCH = 0.13  # the same over all the ground beyond an edge, which finds bare asphalt
_POOLED_LEAD = 0.07  # over the correlation at the near side's level
_UNDERFOOT_M = 0.14  # how far from the fitted plane the near side may be
_SAME_LEVEL_M = 0.035
_DROP_M = 0.065
_DEEPEST_FAINT_M = 0.4
_RISE_M = 0.09
_BEYOND = np.arange(3, 12)  # patches past the edge that are examined
_MIN_BEYOND = 4
_OVERHANG_M = 0.12  # the edge itself holds the correlation this far past it
_MIN_LANES = 4  # wider than a person
_SLANT_PATCHES = 4  # between neighbouring lanes' edges
_WALL_M = 0.5  # something this tall this close behind a rise makes it a wall

_AFTER = np.arange(len(RANGES_M) - _BEYOND[-1])[:, None] + _BEYOND


def sight_steps(relief: Relief, outlook: Outlook, obstacles: Sequence[Sighting]) -> list[Sighting]:
    level_m = np.where(relief.match > _MIN_MATCH, relief.level_m, np.nan)
    near_m = level_m[: len(_AFTER)]
    underfoot = np.abs(near_m) < _UNDERFOOT_M
    underfoot[3:] &= np.abs(near_m[3:] - near_m[:-3]) < _SAME_LEVEL_M
    change_m = level_m[_AFTER] - near_m[:, None]
    ends = underfoot & ~(np.abs(change_m) < _SAME_LEVEL_M).any(axis=1)
    if np.count_nonzero(ends) < _MIN_LANES:
        return []
    steps: list[tuple[list[int], Indices, float]] = []
    for beyond in (change_m < -_DROP_M, change_m > _RISE_M):
        patches = _first(ends & (beyond.sum(axis=1) >= _MIN_BEYOND))
        for lanes in _lanes_in_line(patches):
            edge = patches[lanes], slice(None), lanes
            steps.append((lanes, patches[lanes], float(change_m[edge][beyond[edge]].mean())))
            ends[:, lanes] = False
    patches = _first(ends)
    for lanes in _lanes_in_line(patches):
        if step_m := _faint_drop_m(
            relief, patches[lanes], lanes, float(near_m[patches[lanes], lanes].mean())
        ):
            steps.append((lanes, patches[lanes], step_m))

    sightings = []
    for lanes, patches, step_m in steps:
        kind, weight = (Reason.DROP, 0.5) if step_m < 0 else (Reason.RISE, 0.34)
        # An end lies short of the edge by the patches that are not examined.
        ranges_m = RANGES_M[patches + _BEYOND[0] - 1] - _OVERHANG_M + LANE_M / 2
        places_m = outlook.to_walk() @ np.array([relief.right, relief.ahead]).T @ [OFFSETS_M[lanes], ranges_m]
        sightings += [
            Sighting(kind, right_m, ahead_m, LANE_M / 2, step_m, 0.0, weight)
            for right_m, _, ahead_m in places_m.T.tolist()
            if kind is Reason.DROP or not _is_wall(right_m, ahead_m, obstacles)
        ]
    return sightings


def _first(flags: Flags) -> Indices:
    """Each lane's nearest flagged patch, or -1."""
    return np.where(flags.any(axis=0), flags.argmax(axis=0), -1)


def _faint_drop_m(relief: Relief, patches: Indices, lanes: list[int], near_m: float) -> float | None:
    """The drop to ground too plain to match patch by patch, from all of it at once."""
    pooled = relief.matches[_AFTER[patches, 2:], np.array(lanes)[:, None]].mean(axis=(0, 1))
    best, same = int(pooled.argmax()), int(np.abs(relief.levels_m - near_m).argmin())
    step_m = float(relief.levels_m[best]) - near_m
    noisier = (len(OFFSETS_M) / len(lanes)) ** 0.5
    clear = pooled[best] > max(_MIN_POOLED_MATCH * noisier, pooled[same] + _POOLED_LEAD * noisier)
    return step_m if clear and -_DEEPEST_FAINT_M < step_m < -_DROP_M else None


def is_level_far_ahead(relief: Relief) -> bool:
    """Whether the far end of the middle lanes is seen to be level, so that no step is about to matter."""
    far = slice(-_BEYOND[-1], None), slice(len(OFFSETS_M) // 2 - 1, len(OFFSETS_M) // 2 + 1)
    return bool(relief.match[far].min() > _MIN_MATCH and np.abs(relief.level_m[far]).max() < _DROP_M)


def is_level_across(relief: Relief, outlook: Outlook, x_m: float, z_m: float) -> bool:
    """Whether the ground is seen to run on at one level through a place."""
    offset = outlook.to_world.T @ (x_m - outlook.x_m, 0.0, z_m - outlook.z_m)
    lane = round((float(offset @ relief.right) - OFFSETS_M[0]) / LANE_M)
    patch = int(RANGES_M.searchsorted(offset @ relief.ahead))
    if not (0 <= lane < len(OFFSETS_M) and 4 <= patch < len(RANGES_M) - 8):
        return False
    through = slice(patch - 4, patch + 8), lane
    return bool(relief.match[through].min() > _MIN_MATCH and np.ptp(relief.level_m[through]) < _DROP_M)


def _lanes_in_line(ends: Indices) -> list[list[int]]:
    """Runs of lanes whose edges join up."""
    patches = ends.tolist()
    runs: list[list[int]] = []
    for lane, patch in enumerate(patches):
        if patch < 0:
            continue
        if runs and lane - runs[-1][-1] <= 2 and abs(patch - patches[runs[-1][-1]]) <= _SLANT_PATCHES:
            runs[-1].append(lane)
        else:
            runs.append([lane])
    return [run for run in runs if len(run) >= _MIN_LANES]


def _is_wall(right_m: float, ahead_m: float, obstacles: Sequence[Sighting]) -> bool:
    return any(
        seen.top_m > _WALL_M + 0.7 * max(seen.ahead_m - seen.radius_m - ahead_m, 0)
        and abs(seen.right_m - right_m) < seen.radius_m + _WALL_M
        and -3 * _WALL_M < seen.ahead_m - ahead_m < 2 * _WALL_M
        for seen in obstacles
    )
