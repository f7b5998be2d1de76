"""What is worth a once-only sound.

A warning is of something in the line of walking, and is always given. A mention is of something beside it:
these compete by interest for a budget of sounds, so that safety depends on neither.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footwise.attention.interest import Interest
from footwise.attention.news import News, Thing
from footwise.attention.terrain import TerrainWatch
from footwise.cues import CueKind, Mode, Reason, Talk
from footwise.guidance.arbiter import Call
from footwise.guidance.guide import Guide
from footwise.guidance.naming import WORDS, name_of
from footwise.motion.walk import Walk
from footwise.pose import wrap_deg
from footwise.records import Hazard


@dataclass(frozen=True, slots=True)
class TalkRule:
    per_minute: float  # mentions, in the long run
    gap_m: float  # from the shoulder; what passes further off is not mentioned
    ahead_s: float


TALK_RULES = {
    Talk.QUIET: TalkRule(3, 0.2, 2),
    Talk.NORMAL: TalkRule(8, 0.4, 2.5),
    Talk.CHATTY: TalkRule(20, 1.5, 4.5),
}
_LOOK_RULE = TalkRule(24, 1.6, 4)  # whoever chooses look mode asks for its sounds
BURST = 3  # mentions that may be saved up
_ENDS = (Reason.PATH_ENDS, Reason.DROP, Reason.RISE)


class Attention:
    def __init__(self) -> None:
        self.interest, self.terrain, self._news = Interest(), TerrainWatch(), News()
        self._budgets = {kind: (float(BURST), -math.inf) for kind in (CueKind.NOTICE, CueKind.LOOK)}
        self._was_on_road = False

    def mention(self, walk: Walk, guide: Guide, hazards: Sequence[Hazard], talk: Talk) -> Call | None:
        rules = {CueKind.NOTICE: TALK_RULES[talk]} if walk.is_walking else {}
        rules |= {CueKind.LOOK: _LOOK_RULE} if guide.lookout.mode is Mode.LOOK else {}
        warnings = list(self._in_the_way(walk, guide))
        beside = [thing for cue in rules for thing in self._beside(cue, rules[cue], walk, guide, hazards)]
        self._news.follow(warnings + beside, walk.t_s)
        interests = {thing: self.interest.of(thing.x_m, thing.z_m, walk.pose) for thing in beside}
        for thing in warnings + sorted(beside, key=interests.__getitem__, reverse=True):
            is_due = guide.is_free_for(thing.cue) and self._news.is_news(thing, walk.t_s)
            if is_due and (
                thing in warnings or self._spend(thing.cue, rules[thing.cue], interests[thing], walk.t_s)
            ):
                self._news.tell(thing, walk.t_s)
                self._was_on_road |= thing.reason is Reason.ROAD
                return Call(
                    thing.cue, walk.pose.bearing_to_deg(thing.x_m, thing.z_m), 0.0, thing.reason, thing.words
                )
        return None

    def _in_the_way(self, walk: Walk, guide: Guide) -> Iterator[Thing]:
        plan, lookout = guide.plan, guide.lookout
        # An edge that a steer keeps the wearer from is no news.
        is_steered = plan.can_steer and lookout.mode is not Mode.HAZARDS
        for trouble in plan.troubles[: None if walk.is_walking else 1]:
            reason, words = name_of(trouble, lookout)
            if has_side := trouble is plan.troubles[0] and plan.open_deg is not None and guide.can_see:
                side = "right" if wrap_deg((plan.open_deg or 0.0) - walk.bearing_deg) > 0 else "left"
                words += f". Open on the {side}."
            if not (is_steered and reason in (Reason.PATH_ENDS, Reason.ROAD)):
                cue = CueKind.EDGE if trouble.reason in _ENDS else CueKind.NOTICE
                yield Thing(cue, reason, trouble.x_m, trouble.z_m, words, has_side)
        if not walk.is_walking:
            return
        if not self._was_on_road and lookout.underfoot is not None and lookout.underfoot[0] > 0.5:
            # A walk that begins facing along a road may begin at its kerb, which is under the view.
            place_m = walk.pose.place_m(walk.bearing_deg, 0, 2)
            yield Thing(CueKind.NOTICE, Reason.ROAD, *place_m, WORDS[Reason.ROAD])
        if self.terrain.onset_m and lookout.mode in (Mode.WALK, Mode.LOOK):
            yield Thing(CueKind.NOTICE, Reason.ROUGH, *self.terrain.onset_m, WORDS[Reason.ROUGH])

    def _beside(
        self, cue: CueKind, rule: TalkRule, walk: Walk, guide: Guide, hazards: Sequence[Hazard]
    ) -> Iterator[Thing]:
        beside_m = guide.lookout.half_width_m + rule.gap_m
        for hazard in hazards if guide.lookout.mode is not Mode.HAZARDS else ():
            right_m, ahead_m = walk.pose.relative_m(walk.bearing_deg, hazard.x_m, hazard.z_m)
            # Anything larger lines the path, and a sound for anything nearer would come as it passes.
            if hazard.radius_m < 1 and abs(right_m) < beside_m and 1 < ahead_m / walk.pace_mps < rule.ahead_s:
                is_passing = cue is CueKind.NOTICE and hazard.kind is not Reason.PERSON
                if cue is CueKind.NOTICE or not self.interest.was_looked_at(
                    hazard.x_m, hazard.z_m, walk.pose
                ):
                    yield Thing(cue, Reason.PASSING if is_passing else hazard.kind, hazard.x_m, hazard.z_m)

    def _spend(self, cue: CueKind, rule: TalkRule, interest: float, t_s: float) -> bool:
        """A token bucket. The emptier it is, the more interest it takes to spend from it."""
        sounds, spent_s = self._budgets[cue]
        sounds = min(sounds + (t_s - spent_s) * rule.per_minute / 60, BURST)
        if can_spend := sounds >= 1 and interest >= 1 - sounds / (BURST + 1):
            self._budgets[cue] = sounds - 1, t_s
        return can_spend
