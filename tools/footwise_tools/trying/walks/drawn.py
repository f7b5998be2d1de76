"""Hazards drawn onto real ground, where the filmer is about to walk, and whether the aid warns of them."""

import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import Picture
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.hindsight import turn_ahead_deg
from footwise_tools.trying.walks.pinhole import as_pinhole
from footwise_tools.trying.walks.props import PROPS, Prop, paint
from footwise_tools.trying.walks.scores import warns_of
from footwise_tools.trying.walks.spans import WALKING_LABELS
from footwise_tools.trying.walks.survey.trail import Trail
from footwise_tools.trying.walks.trace import ON_COURSE, STEER, Floats, Trace
from footwise_tools.trying.walks.trials import Trial

UNDRAWN = "undrawn"
_LABELS = {"pole": "obstacle", "box": "obstacle", "sign": "obstacle", "stairwell": "drop"}
# Times are counted back from the moment at which the wearer would reach the hazard.
LATEST_WARNING_S, _EARLIEST_WARNING_S = 1.5, 4.0
_ARRIVAL_S, _LAST_FRAME_S = 1.0, 0.5
_LONGEST_RUN_S, _SHORTEST_RUN_S = 8.0, 4.5
_SITE_GAP_S, _SEARCH_STEP_S = 2.0, 0.25
_APPROACH_S, _APPROACH_TURN_DEG = 2.5, 8.0  # over this last stretch, the hazard must lie dead ahead
_OFF_CENTRE_M = 0.15
_IN_VIEW = 0.8  # of the picture's width
_GROUND_SHOWN_S = 1.0


@dataclass(frozen=True, eq=False)
class Site:
    """A place on a trail."""

    trail: Trail
    reach_s: float
    axes: Floats  # right, down and onward, as columns
    origin_m: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Drawn(Trial):
    """Named for its prop, or UNDRAWN: the same frames, treated in the same way, with nothing in them."""

    site: Site
    seed: int = 0

    def camera(self, given: Camera) -> Camera:
        return replace(given, distortion=())

    def view(self, t_s: float, picture: Picture, given: Camera) -> Picture:
        picture, _ = as_pinhole(picture, given)
        if self.name == UNDRAWN:
            return picture
        site, trail, frame = self.site, self.site.trail, self.site.trail.frame_at(t_s)
        prop, right_m = _prop(self.name, self.seed, trail.height_m)
        position_m = (trail.positions_m[frame] - site.origin_m) @ site.axes - (right_m, 0, 0)
        return paint(picture, prop, trail.lens, site.axes.T @ trail.rotations[frame], position_m)


@dataclass(frozen=True, slots=True)
class Response:
    warned: bool
    warned_or_steered: bool
    reached_on_course: bool


@dataclass(frozen=True, slots=True)
class Encounter:
    clip: str
    kind: str
    reach_s: float
    drawn: Response
    undrawn: Response


@dataclass(frozen=True, slots=True)
class DrawnScore:
    count: int
    warned: int
    warned_undrawn: int
    warned_only_when_drawn: int
    warned_or_steered: int
    warned_or_steered_undrawn: int
    warned_or_steered_only_when_drawn: int
    reached_on_course: int


@lru_cache(maxsize=32)
def _prop(kind: str, seed: int, eye_m: float) -> tuple[Prop, float]:
    rng = np.random.default_rng(seed)
    return PROPS[kind](rng, eye_m), rng.uniform(-_OFF_CENTRE_M, _OFF_CENTRE_M)


def drawn_trials(clip: Clip, trails: Sequence[Trail], kinds: Sequence[str]) -> Iterator[Drawn]:
    for site in (site for trail in trails for site in find_sites(clip, trail)):
        from_s = max(site.reach_s - _LONGEST_RUN_S, float(site.trail.t_s[0]))
        to_s = min(site.reach_s - _LAST_FRAME_S + 1e-6, float(site.trail.t_s[-1]))
        for kind in (UNDRAWN, *kinds):
            seed = zlib.crc32(f"{clip.name} {site.reach_s:.1f} {kind}".encode())
            yield Drawn(kind, from_s, to_s, site=site, seed=seed)


def find_sites(clip: Clip, trail: Trail) -> list[Site]:
    """Latest first, since a longer approach gives the aid longer to settle."""
    sites: list[Site] = []
    latest_s, earliest_s = trail.t_s[-1] + _LAST_FRAME_S, trail.t_s[0] + _SHORTEST_RUN_S
    for reach_s in np.arange(latest_s, earliest_s, -_SEARCH_STEP_S).tolist():
        if sites and sites[-1].reach_s - reach_s < _SITE_GAP_S:
            continue
        is_straight = abs(turn_ahead_deg(trail, reach_s - _APPROACH_S, _APPROACH_S)) <= _APPROACH_TURN_DEG
        site = _site(trail, reach_s)
        shown_s = len(times_in_view_s(site)) * np.median(np.diff(trail.t_s))
        if is_straight and _is_open(clip, reach_s) and shown_s >= _GROUND_SHOWN_S:
            sites.append(site)
    return sites


def _site(trail: Trail, reach_s: float) -> Site:
    right_mps, _, forward_mps = trail.velocity_mps(reach_s)
    axes = Pose(0, 0, 0, math.degrees(math.atan2(right_mps, forward_mps)), 0).camera_to_world()
    x_m, _, z_m = trail.position_m(reach_s)
    # The mean over the approach takes out the bob of each step.
    eye_y_m = trail.positions_m[np.abs(trail.t_s - reach_s) < _APPROACH_S, 1].mean()
    return Site(trail, reach_s, axes, np.array([x_m, eye_y_m + trail.height_m, z_m]))


def _is_open(clip: Clip, reach_s: float) -> bool:
    """Whether the approach is plain walking. A prop would be painted over anyone who stood before it."""
    from_s, to_s = reach_s - _APPROACH_S, reach_s - _LAST_FRAME_S
    labels = {span.label for span in clip.spans if span.from_s < to_s and span.to_s > from_s}
    return labels <= {*WALKING_LABELS, "near"} and bool(labels or not clip.has_table)


def times_in_view_s(site: Site) -> Floats:
    """When the site's ground shows, in time for a warning. Never, if the filmer looks away at the last."""
    trail, lens = site.trail, site.trail.lens
    seen_m = np.einsum("nji,nj->ni", trail.rotations, site.origin_m - trail.positions_m)
    x_px, y_px = lens.to_pixels(seen_m[:, :2] / np.maximum(seen_m[:, 2:], 1e-3)).T
    is_ahead = np.abs(x_px / lens.width_px - 0.5) < _IN_VIEW / 2
    left_s = site.reach_s - trail.t_s
    in_time = (left_s > LATEST_WARNING_S) & (left_s < _LONGEST_RUN_S)
    stays_ahead = is_ahead[in_time & (left_s < _APPROACH_S)].all()
    return np.asarray(trail.t_s[in_time & is_ahead & (y_px < lens.height_px) & stays_ahead])


def response(trace: Trace, reach_s: float, kind: str | None = None) -> Response:
    """Given the kind of prop, only a warning whose reason fits it counts."""
    in_time = trace.between(reach_s - _EARLIEST_WARNING_S, reach_s - LATEST_WARNING_S)
    warned = bool((warns_of(_LABELS[kind], trace) if kind else trace.is_warning)[in_time].any())
    on_arrival = trace.cue[trace.between(reach_s - _ARRIVAL_S, reach_s)]
    return Response(warned, warned or STEER in trace.cue[in_time], ON_COURSE in on_arrival)


def encounters(clip: Clip, traces: dict[Trial, Trace]) -> dict[Drawn, Encounter]:
    drawn = {trial: trace for trial, trace in traces.items() if isinstance(trial, Drawn)}
    undrawn = {trial.site: trace for trial, trace in drawn.items() if trial.name == UNDRAWN}
    return {
        trial: Encounter(
            clip.label,
            trial.name,
            trial.site.reach_s,
            *(response(one, trial.site.reach_s, trial.name) for one in (trace, undrawn[trial.site])),
        )
        for trial, trace in drawn.items()
        if trial.name != UNDRAWN
    }


def score_drawn(met: Sequence[Encounter]) -> DrawnScore:
    return DrawnScore(
        len(met),
        sum(one.drawn.warned for one in met),
        sum(one.undrawn.warned for one in met),
        sum(one.drawn.warned and not one.undrawn.warned for one in met),
        sum(one.drawn.warned_or_steered for one in met),
        sum(one.undrawn.warned_or_steered for one in met),
        sum(one.drawn.warned_or_steered and not one.undrawn.warned_or_steered for one in met),
        sum(one.drawn.reached_on_course for one in met),
    )
