"""Kerbs, stairs and platform edges: where level ground gives way to ground at another level."""

import cv2
import numpy as np

from footwise.mapping.grid import Mark
from footwise.mapping.relief import LANE_M, OFFSETS_M, Grid, Relief
from footwise.motion.geometry import Flags, Floats, Indices
from footwise.motion.keyframes import Stereo

_MIN_MATCH = 0.36  # correlation; noise alone seldom reaches it in one patch
_MIN_POOLED_MATCH = 0.13  # the same over all the ground beyond an edge, which finds bare asphalt
_POOLED_LEAD = 0.07  # over the correlation at the near side's level
_UNDERFOOT_M = 0.14  # how far from the fitted plane the near side may be
_SAME_LEVEL_M = 0.035
_DROP_M = 0.065
_HIGHEST_KERB_M = 0.25
_DEEPEST_FAINT_M = 0.4
_KERB_M, _MIN_KERB_MATCH = 0.075, 0.25
_RISE_M = 0.09
_BEYOND = np.arange(3, 12)  # patches past the edge that are examined
_MIN_BEYOND = 4
_MARKED = slice(0, 5)  # patches past the last level one; the edge is placed no better
_MIN_LANES = 4  # wider than a person
_SLANT_PATCHES = 4  # between neighbouring lanes' edges
_HOLLOW_SIDE_M = 1.0
_HOLLOW_SHARES = (0.3, 0.82)  # of the ground's inverse depth: from about 0.35 m down
_HOLLOW_CORNERS = 5
_THROUGH = np.ones((9, 1), np.uint8)


def runs_level(relief: Relief) -> Flags:
    """The patches through which the ground is seen to run on at one level."""
    matched = (relief.match > _MIN_MATCH) & (np.abs(relief.level_m) < 2 * _UNDERFOOT_M)
    spread_m = cv2.morphologyEx(relief.level_m, cv2.MORPH_GRADIENT, _THROUGH)
    is_even = spread_m < np.maximum(_DROP_M, 1.5 * relief.resolution_m)[:, None]
    return np.asarray((cv2.erode(matched.view(np.uint8), _THROUGH) > 0) & is_even)


def is_faintly_level(relief: Relief) -> Flags:
    """For each range, whether all the lanes together match best at about the plane's level."""
    pooled = cv2.blur(relief.matches.mean(axis=1), (1, 3))
    is_near = np.abs(relief.levels_m[pooled.argmax(axis=1)]) < _UNDERFOOT_M
    return np.asarray(is_near & (pooled.max(axis=1) > _MIN_POOLED_MATCH))


def find_kerbs(relief: Relief) -> Flags:
    """The patches that lie a step below those nearer the middle, as a road beside a pavement does."""
    kerbs, level_m = (
        np.zeros(relief.match.shape, np.bool_),
        np.where(relief.match > _MIN_KERB_MATCH, relief.level_m, np.nan),
    )
    least_m = np.maximum(_KERB_M, relief.resolution_m)[:, None]
    for side in (np.s_[:, :], np.s_[:, ::-1]):
        lanes_m = level_m[side]
        # The lane between holds the kerb itself. The upper side must be flat, or this is a camber.
        is_flat = np.abs(np.diff(lanes_m)) < _SAME_LEVEL_M
        steps_down = (
            is_flat[:, :-2]
            & (np.abs(lanes_m[:, 1:-2]) < _UNDERFOOT_M / 2)
            & (lanes_m[:, 1:-2] - lanes_m[:, 3:] > least_m)
        )
        kerbs[side][:, 3:] |= steps_down
    return np.asarray(cv2.morphologyEx(kerbs.view(np.uint8), cv2.MORPH_OPEN, _THROUGH) > 0)


def find_steps(relief: Relief) -> dict[Mark, Flags]:
    """The patches that lie on each kind of step."""
    drops, steps_down, rises = np.zeros((3, *relief.match.shape), np.bool_)
    found = {Mark.DROP: drops, Mark.STEP_DOWN: steps_down, Mark.RISE: rises}
    matched_m = np.where(relief.match > _MIN_MATCH, relief.level_m, np.nan)
    level_m = np.where(relief.on_ground, matched_m, np.nan)
    after = np.arange(len(level_m) - _BEYOND[-1])[:, None] + _BEYOND
    near_m, resolution_m = level_m[: len(after)], relief.resolution_m[after[:, :1, None] + 2]
    underfoot = np.abs(near_m) < _UNDERFOOT_M
    underfoot[:3] = False
    underfoot[3:] &= np.abs(near_m[3:] - near_m[:-3]) < _SAME_LEVEL_M
    change_m = matched_m[after] - near_m[:, None]
    # A slope beyond the edge may explain a change of level away, but it never makes one.
    sloped_m = (_slopes_m(level_m, after) * _BEYOND)[..., None]
    change_m -= np.minimum(np.maximum(sloped_m, np.minimum(change_m, 0)), np.maximum(change_m, 0))
    ends = underfoot & ~(np.abs(change_m) < _SAME_LEVEL_M).any(axis=1)
    if np.count_nonzero(ends) < _MIN_LANES:
        return found
    lower = change_m < -np.maximum(_DROP_M, resolution_m)
    higher = (change_m > np.maximum(_RISE_M, resolution_m)) & relief.on_ground[after]
    for steps, beyond in (
        (drops, change_m < -np.maximum(_HIGHEST_KERB_M, resolution_m)),
        (steps_down, lower),
        (rises, higher),
    ):
        patches = _first(ends & (beyond.sum(axis=1) >= _MIN_BEYOND))
        for lanes in _lanes_in_line(patches):
            _mark(steps, lanes, patches[lanes])
            ends[:, lanes] = False
    patches = _first(ends)
    for lanes in _lanes_in_line(patches):
        edge = patches[lanes]
        pooled = relief.matches[after[edge, 2:], np.array(lanes)[:, None]].mean(axis=(0, 1))
        least_m = max(_DROP_M, float(resolution_m[edge].mean()))
        if _is_faint_drop(pooled, relief.levels_m - near_m[edge, lanes].mean(), len(lanes), least_m):
            _mark(steps_down, lanes, edge)
    return found


def find_hollow(relief: Relief, is_level: Flags, stereo: Stereo, to_walk: Floats, height_m: float) -> Flags:
    """Where corners are seen through the ground plane, with next to none on it.

    This finds a deep drop whose lip is too plain or too dark to match.
    """
    hollow = np.zeros(relief.match.shape, np.bool_)
    right, down, ahead = to_walk @ stereo.rays
    as_ground = np.maximum(down, 1e-3) / height_m
    right_m, ahead_m = right / as_ground, ahead / as_ground
    ahead_of_the_feet = (np.abs(right_m) < _HOLLOW_SIDE_M) & (ahead_m < relief.ranges_m[-1]) & stereo.static
    share = (
        stereo.inverse_depth / as_ground
    )  # 1 on the ground; near 0 in a puddle or on the wearer's own shadow
    beneath = (
        ahead_of_the_feet
        & (share > _HOLLOW_SHARES[0])
        & (share + 3 * stereo.sd / as_ground < _HOLLOW_SHARES[1])
    )
    beneath &= stereo.on_ground  # someone who walks away also seems further off than they are
    if np.count_nonzero(beneath) < _HOLLOW_CORNERS:
        return hollow
    # Ground may run on beside a stairwell and beyond it, so only what lies among these corners counts.
    (from_m, to_m), (left_m, right_edge_m) = (np.sort(m[beneath])[[1, -1]] for m in (ahead_m, right_m))
    among = (ahead_m > from_m) & (ahead_m < to_m) & (right_m > left_m) & (right_m < right_edge_m)
    on_it = among & stereo.static & stereo.on_ground & (share > _HOLLOW_SHARES[1])
    patch, last = relief.ranges_m.searchsorted([from_m, to_m]).tolist()
    lanes = np.abs(OFFSETS_M - (left_m + right_edge_m) / 2) < (right_edge_m - left_m + LANE_M) / 2
    level = is_level[patch:][4:12, lanes]
    if 4 * np.count_nonzero(on_it) <= np.count_nonzero(beneath) and 4 * np.count_nonzero(level) < level.size:
        hollow[max(patch - _MARKED.stop, 0) : max(last, _MARKED.stop)] = True
    return hollow


def _slopes_m(level_m: Grid, after: Indices) -> Floats:
    """The usual change of level from patch to patch beyond each range: a hill, or an error in the pitch."""
    changes_m = (level_m[3:] - level_m[:-3]).take(after[:, 1:], axis=0, mode="clip").reshape(len(after), -1)
    is_gentle = np.abs(changes_m) < _DROP_M
    counts = is_gentle.sum(axis=1, keepdims=True)
    medians_m = np.take_along_axis(np.sort(np.where(is_gentle, changes_m, np.inf)), counts // 2, axis=1)
    return np.where(counts >= len(OFFSETS_M), medians_m / 3, 0.0)


def _mark(steps: Flags, lanes: list[int], patches: Indices) -> None:
    """An edge runs on through any lane between in which it was missed, and one lane past each end."""
    for lane in range(max(lanes[0] - 1, 0), min(lanes[-1] + 2, len(OFFSETS_M))):
        steps[round(float(np.interp(lane, lanes, patches))) :][_MARKED, lane] = True


def _first(flags: Flags) -> Indices:
    """Each lane's nearest flagged patch, or -1."""
    return np.where(flags.any(axis=0), flags.argmax(axis=0), -1)


def _is_faint_drop(pooled: Grid, steps_m: Floats, lanes: int, least_m: float) -> bool:
    """Whether ground too plain to match patch by patch is lower, judged from all of it at once."""
    best, same = int(pooled.argmax()), int(np.abs(steps_m).argmin())
    noisier = (len(OFFSETS_M) / lanes) ** 0.5
    is_distinct = pooled[best] > max(_MIN_POOLED_MATCH * noisier, pooled[same] + _POOLED_LEAD * noisier)
    return bool(is_distinct and -_DEEPEST_FAINT_M < steps_m[best] < -least_m)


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
