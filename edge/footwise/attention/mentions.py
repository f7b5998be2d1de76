"""What is worth a once-only sound.

A warning is of something in the line of walking, and is always given. A mention is of something beside it:
these compete by interest for a budget of sounds, so that safety depends on neither.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footwise.attention.interest import Interest
from footwise.attention.news import SAME_THING_M, Thing, Told
from footwise.attention.terrain import TerrainWatch
from footwise.cues import CueKind, Mode, Reason, Talk
from footwise.guidance.arbiter import Call
from footwise.guidance.corridor import SOLIDS
from footwise.guidance.guide import Guide
from footwise.mapping.mapper import Mapper
from footwise.motion.walk import Walk
from footwise.records import Hazard


@dataclass(frozen=True, slots=True)
class TalkRule:
    per_minute: float  # mentions, in the long run
    gap_m: float  # from the shoulder; what passes further off is not mentioned
    ahead_s: float


TALK_RULES = {
    Talk.QUIET: TalkRule(3, 0.3, 2.0),
    Talk.NORMAL: TalkRule(8, 0.4, 2.5),
    Talk.CHATTY: TalkRule(20, 1.5, 4.5),
}
BURST = 3  # mentions that may be saved up
_BARS = (0.3, 0.7)  # the interest that a mention needs with a full budget, and to spend its last sound
_CLOSE_GAP_M = 0.3  # from the shoulder; interest falls by half from here to the edge of the range
_TOO_LATE_S = 0.8  # a sound for something nearer comes as it passes
_IN_LINE_GAP_M, _IN_LINE_S = 0.1, 3.0  # a person this near the line of walking is warned of
_LOOK_AHEAD_M = (0.9, 4.6)  # a glance at something nearer would turn the camera from the path
_LOOK_BESIDE_M = 1.9
_LOOKS_PER_MENTION = 3  # whoever chooses look mode asks for its sounds
_WALL_RADIUS_M = 0.9  # anything larger lines the path, and is no news
_SAME_ROAD_M = 20.0


class Budget:
    """A token bucket. The emptier it is, the more interest it takes to spend from it."""

    def __init__(self) -> None:
        self._sounds, self._t_s = float(BURST), -math.inf

    def refill(self, t_s: float, per_minute: float) -> None:
        self._sounds, self._t_s = min(self._sounds + (t_s - self._t_s) * per_minute / 60, BURST), t_s

    def spend(self, interest: float) -> bool:
        bar = _BARS[0] + (_BARS[1] - _BARS[0]) * (BURST - self._sounds) / (BURST - 1)
        can_spend = self._sounds >= 1 and interest >= bar
        self._sounds -= can_spend
        return can_spend


class Attention:
    def __init__(self, half_width_m: float) -> None:
        self.interest, self.terrain = Interest(), TerrainWatch()
        self._half_width_m = half_width_m
        self._on_road_m = -math.inf  # how far the walk had gone when the wearer last knew of being on a road
        self._warned, self._mentioned = Told(), Told()
        self._budgets = {CueKind.NOTICE: Budget(), CueKind.LOOK: Budget()}

    def mention(
        self,
        walk: Walk,
        mode: Mode,
        guide: Guide,
        mapper: Mapper,
        hazards: Sequence[Hazard],
        talk: Talk = Talk.NORMAL,
    ) -> Call | None:
        solids = [hazard for hazard in hazards if hazard.kind in SOLIDS and hazard.radius_m < _WALL_RADIUS_M]
        thing = self._warning(walk, mode, guide, mapper, solids)
        if thing is None and mode is not Mode.HAZARDS:
            thing = self._most_interesting(walk, mode, guide, mapper, solids, TALK_RULES[talk])
        if thing is None:
            return None
        return Call(thing.cue, walk.pose.bearing_to_deg(thing.x_m, thing.z_m), reason=thing.reason)

    def _warning(
        self, walk: Walk, mode: Mode, guide: Guide, mapper: Mapper, solids: list[Hazard]
    ) -> Thing | None:
        if guide.corridor.is_on_road and walk.walked_m - self._on_road_m < _SAME_ROAD_M:
            self._on_road_m = walk.walked_m
        for thing in self._in_the_way(walk, mode, guide, mapper, solids):
            if guide.is_free_for(thing.cue) and not self._warned.covers(thing, walk.t_s):
                self._warned.add(thing, walk.t_s)
                if thing.reason is Reason.ROAD:
                    self._on_road_m = walk.walked_m
                if thing.reason is Reason.ROUGH:
                    self.terrain.onset_m = None
                return thing
        return None

    def _in_the_way(
        self, walk: Walk, mode: Mode, guide: Guide, mapper: Mapper, solids: list[Hazard]
    ) -> Iterator[Thing]:
        hit = guide.corridor.hit
        if hit is not None and (call := guide.heads_up(walk)):
            yield Thing(call.kind, hit.reason, hit.x_m, hit.z_m)
        if guide.corridor.is_on_road and walk.walked_m - self._on_road_m > _SAME_ROAD_M:
            # A walk that begins facing a road may begin at its kerb, which is under the view.
            yield Thing(CueKind.NOTICE, Reason.ROAD, *walk.pose.place_m(walk.bearing_deg, 0.0, SAME_THING_M))
        if not walk.is_walking:
            return
        if person := self._person(walk, mapper, _IN_LINE_GAP_M, _IN_LINE_S):
            self._warned.follow(person, walk.t_s)
            yield person
        for hazard in solids:  # a swaying head may meet what the shoulders would pass
            if hazard.kind is Reason.HEAD_HEIGHT and self._passes(hazard, walk, _CLOSE_GAP_M, _IN_LINE_S):
                thing = Thing(CueKind.NOTICE, hazard.kind, hazard.x_m, hazard.z_m)
                if not any(
                    other.kind is not hazard.kind and thing.is_near(_passing(other)) for other in solids
                ):
                    yield thing
        if self.terrain.onset_m and mode in (Mode.WALK, Mode.LOOK):
            yield Thing(CueKind.NOTICE, Reason.ROUGH, *self.terrain.onset_m)

    def _most_interesting(
        self, walk: Walk, mode: Mode, guide: Guide, mapper: Mapper, solids: list[Hazard], rule: TalkRule
    ) -> Thing | None:
        t_s = walk.t_s
        things = list(self._beside(walk, mapper, solids, rule)) if walk.is_walking else []
        if mode is Mode.LOOK:
            things += self._missed(walk, guide, solids)
        if not things:
            return None
        self._budgets[CueKind.NOTICE].refill(t_s, rule.per_minute)
        self._budgets[CueKind.LOOK].refill(t_s, rule.per_minute * _LOOKS_PER_MENTION)
        interests = {
            thing: self.interest.of(thing.x_m, thing.z_m, walk.pose) * self._closeness(thing, walk, rule)
            for thing in things
            if guide.is_free_for(thing.cue)
            and not (self._warned.covers(thing, t_s) or self._mentioned.covers(thing, t_s))
        }
        for thing in sorted(interests, key=interests.__getitem__, reverse=True):
            if self._budgets[thing.cue].spend(interests[thing]):
                self._mentioned.add(thing, t_s)
                return thing
        return None

    def _beside(self, walk: Walk, mapper: Mapper, solids: list[Hazard], rule: TalkRule) -> Iterator[Thing]:
        if person := self._person(walk, mapper, rule.gap_m, rule.ahead_s):
            self._mentioned.follow(person, walk.t_s)
            yield person
        yield from (
            _passing(hazard) for hazard in solids if self._passes(hazard, walk, rule.gap_m, rule.ahead_s)
        )

    def _missed(self, walk: Walk, guide: Guide, solids: list[Hazard]) -> Iterator[Thing]:
        things = [Thing(CueKind.LOOK, hazard.kind, hazard.x_m, hazard.z_m) for hazard in solids]
        if (hit := guide.corridor.hit) is not None and hit.reason not in SOLIDS:
            things.append(Thing(CueKind.LOOK, Reason.PATH_EDGE, hit.x_m, hit.z_m))
        for thing in things:
            right_m, ahead_m = walk.pose.relative_m(walk.bearing_deg, thing.x_m, thing.z_m)
            is_in_range = _LOOK_AHEAD_M[0] < ahead_m < _LOOK_AHEAD_M[1] and abs(right_m) < _LOOK_BESIDE_M
            if is_in_range and not self.interest.was_looked_at(thing.x_m, thing.z_m, walk.pose):
                yield thing

    def _person(self, walk: Walk, mapper: Mapper, gap_m: float, ahead_s: float) -> Thing | None:
        place_m = mapper.person_ahead_m(walk, self._half_width_m + gap_m, ahead_s)
        return Thing(CueKind.NOTICE, Reason.PERSON, *place_m) if place_m else None

    def _passes(self, hazard: Hazard, walk: Walk, gap_m: float, ahead_s: float) -> bool:
        right_m, ahead_m = walk.pose.relative_m(walk.bearing_deg, hazard.x_m, hazard.z_m)
        return abs(right_m) < self._half_width_m + gap_m and _TOO_LATE_S < ahead_m / walk.pace_mps < ahead_s

    def _closeness(self, thing: Thing, walk: Walk, rule: TalkRule) -> float:
        gap_m = abs(walk.pose.relative_m(walk.bearing_deg, thing.x_m, thing.z_m)[0]) - self._half_width_m
        if thing.cue is CueKind.LOOK or gap_m <= _CLOSE_GAP_M:
            return 1.0
        return 1 - 0.5 * (gap_m - _CLOSE_GAP_M) / max(rule.gap_m - _CLOSE_GAP_M, gap_m - _CLOSE_GAP_M)


def _passing(hazard: Hazard) -> Thing:
    return Thing(CueKind.NOTICE, Reason.PASSING, hazard.x_m, hazard.z_m)
