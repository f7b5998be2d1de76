"""What priority, gaze and the budget are worth in choosing mentions, on walks with spans.

One core walks each clip, and every rule chooses from the same map. A mention is apt if the spans say that
something passes near, or is in the way, from a second before the mention to two seconds after it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from footwise import Core, Talk, load_model, open_source
from footwise.attention.interest import Interest
from footwise.attention.mentions import Attention
from footwise.guidance.guide import Guide
from footwise.motion.walk import Walk
from footwise.pose import Pose
from footwise.records import Hazard
from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import FigureTable, percent
from footwise_tools.trying.walks.spans import HAZARD_LABELS, Span

NEAR_LABELS = ("near", "person", "maybe", *HAZARD_LABELS)
BEFORE_S, AFTER_S = 2.0, 1.0


@dataclass(frozen=True)
class Rule:
    name: str
    priority: bool = True
    gaze: bool = True
    talk: Talk = Talk.NORMAL
    mentions: bool = True


RULES = (
    Rule("Warnings alone", mentions=False),
    Rule("Priority and gaze, as shipped"),
    Rule("No gaze", gaze=False),
    Rule("No priority", priority=False),
    Rule("The nearest thing", priority=False, gaze=False),
    Rule("Few notices", talk=Talk.QUIET),
    Rule("Many notices", talk=Talk.CHATTY),
)


@dataclass
class Mentions:
    apt: list[bool] = field(default_factory=list)  # for each mention
    told: list[bool] = field(default_factory=list)  # for each span, by a mention or a warning


class PartialInterest(Interest):
    def __init__(self, whole: Interest, rule: Rule) -> None:
        self._whole, self._rule = whole, rule

    def of(self, x_m: float, z_m: float, pose: Pose) -> float:
        self.view = self._whole.view if self._rule.priority else None
        return super().of(x_m, z_m, pose) if self._rule.mentions else -1.0  # too little for any budget

    def was_looked_at(self, x_m: float, z_m: float, pose: Pose) -> bool:
        return self._rule.gaze and self._whole.was_looked_at(x_m, z_m, pose)


class EveryRule(Attention):
    """Notes when each rule would sound, and sounds nothing, so that none holds another up."""

    def __init__(self) -> None:
        super().__init__()
        self.sounded_s: dict[Rule, set[float]] = {rule: set() for rule in RULES}
        self._each = {rule: Attention() for rule in RULES}
        for rule, attention in self._each.items():
            attention.interest = PartialInterest(self.interest, rule)

    def mention(self, walk: Walk, guide: Guide, hazards: Sequence[Hazard], talk: Talk) -> None:
        for rule, attention in self._each.items():
            if attention.mention(walk, guide, hazards, rule.talk):
                self.sounded_s[rule].add(walk.t_s)


def is_about(span: Span, t_s: float) -> bool:
    return span.from_s - BEFORE_S <= t_s <= span.to_s + AFTER_S


def tables(data: RealData) -> Iterator[FigureTable]:
    model, tallies, by_chance = load_model(), {rule: Mentions() for rule in RULES}, []
    for clip in data.learn():
        with open_source(clip.path) as source:
            core = Core(source.camera, model=model)
            rules = core._attention = EveryRule()
            times_s = [core.step(frame).t_s for frame in source]
        spans = [span for span in clip.spans if span.label in NEAR_LABELS]
        by_chance += [any(is_about(span, t_s) for span in spans) for t_s in times_s]
        for rule, sounded_s in rules.sounded_s.items():
            mentions_s = sounded_s - rules.sounded_s[RULES[0]]
            tallies[rule].apt += [any(is_about(span, t_s) for span in spans) for t_s in mentions_s]
            tallies[rule].told += [any(is_about(span, t_s) for t_s in sounded_s) for span in spans]
    rows = [
        [
            rule.name,
            len(tally.apt),
            percent(float(np.mean(tally.apt))) if tally.apt else "",
            f"{sum(tally.told)} of {len(tally.told)}",
        ]
        for rule, tally in tallies.items()
    ]
    rows.append(["A random moment", "", percent(float(np.mean(by_chance))), ""])
    yield FigureTable("attention", ("Mentions chosen by", "Mentions", "Apt", "Spans told of"), rows)
