"""What lay ahead in a real clip: by its spans, by hindsight, and by what was drawn into it."""

from collections.abc import Sequence

import numpy as np

from footwise.cues import Reason
from footwise_tools.logs.moves import STRAIGHT_DEG
from footwise_tools.training.risk.truth import Truth, trouble_at
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.drawn import Site
from footwise_tools.trying.walks.hindsight import turn_ahead_deg
from footwise_tools.trying.walks.survey.trail import Trail

_SPAN_M = 4.0  # a label speaks of this much of the way
_SPAN_SLACK_S = 0.4  # its ends are judged by eye
_HINDSIGHT_S = 2.5
_DRAWN_IN_LINE_S = 3.5  # before that, the filmer may not yet be heading for it
_SPANS = {
    "obstacle": (Reason.OBSTACLE,),
    "rise": (Reason.RISE,),
    "drop": (Reason.DROP,),
    "road": (Reason.ROAD,),
    "crossing": (Reason.ROAD,),
    "stairs": (Reason.RISE, Reason.DROP),
}
_PROPS = {
    "pole": Reason.OBSTACLE,
    "box": Reason.OBSTACLE,
    "sign": Reason.HEAD_HEIGHT,
    "stairwell": Reason.DROP,
}


def filmed_truth(clip: Clip, trails: Sequence[Trail], t_s: float) -> Truth:
    spans = [span for span in clip.spans if span.from_s <= t_s < span.to_s]
    for span in spans:
        if span.label in _SPANS and span.from_s + _SPAN_SLACK_S < t_s < span.to_s - _SPAN_SLACK_S:
            return Truth(0.0, _SPANS[span.label], (0.0, _SPAN_M + 1))
    labels = {span.label for span in spans}
    if "clear" in labels:
        return Truth(_SPAN_M)
    if labels & {*_SPANS, "maybe"}:
        return Truth(0.0)
    for trail in trails:  # where the filmer walked straight on, nothing was in the way
        is_known = trail.t_s[0] <= t_s <= trail.t_s[-1] - _HINDSIGHT_S
        if is_known and abs(turn_ahead_deg(trail, t_s, _HINDSIGHT_S)) <= STRAIGHT_DEG:
            return Truth(float(np.linalg.norm(trail.position_m(t_s + _HINDSIGHT_S) - trail.position_m(t_s))))
    return Truth(_SPAN_M / 2 if "busy" in labels else 0.0)


def drawn_truth(prop: str, site: Site, t_s: float) -> Truth:
    if site.reach_s - t_s > _DRAWN_IN_LINE_S:
        return Truth(0.0)
    return trouble_at(float(np.linalg.norm((site.origin_m - site.trail.position_m(t_s))[::2])), _PROPS[prop])
