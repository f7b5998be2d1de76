"""What came of teaching a route, in plain words: for the terminal, the card and a refusal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from footwise.vision.model import Model
from footwise_tools.export import cards
from footwise_tools.route.moments import STARTING_S, Moment, hindered_s, time_s
from footwise_tools.route.safety import Mistake
from footwise_tools.route.verdict import Change, Comparison, overall
from footwise_tools.text.names import Aliases
from footwise_tools.text.wording import length

_ADVICE = {
    Change.BETTER: "Try it on a second film of the route before anyone walks with it.",
    Change.SAME: "There is little reason to change to it.",
}
_REFUSED = "No model was written; keep the one that you have, or film the route again."
_TAUGHT = """\
Its decoder was then taught a route, from {base}, for {steps:,} steps with seed {seed}. \
The labels were the teacher's, and the ground that the filmer went on to walk over; no person checked them."""


@dataclass(frozen=True, slots=True)
class RouteFindings:
    moments: Sequence[Moment]
    learned: Sequence[Moment]
    held: Sequence[Moment]
    comparisons: Sequence[Comparison]
    mistakes: Sequence[Mistake]
    strength: float


def summary_lines(findings: RouteFindings) -> Iterator[str]:
    learned, held = (length(time_s(part)) for part in (findings.learned, findings.held))
    yield f"It learned from {learned} of walking, and {held} was held out."
    for hindrance, taken_s in hindered_s(findings.moments):
        if taken_s > STARTING_S:
            yield f"Left out: {length(taken_s)} in which {hindrance.cause}."
    change = overall(findings.comparisons)
    yield f"On the held-out part, the taught model is {change.value}. {_ADVICE[change]}"
    for comparison in findings.comparisons:
        judged = "within chance" if comparison.change is Change.SAME else comparison.change.value
        yield f"- {_compared(comparison).capitalize()}: {judged}."
    checked = ", ".join(mistake.name for mistake in findings.mistakes)
    yield f"It passed the safety check. It makes hardly any more mistakes than its base over {checked}."
    if findings.strength < 1:
        yield f"To pass, it keeps only {findings.strength:.0%} of what it learned."


def unsafe(mistakes: Sequence[Mistake]) -> str:
    worse = (f"{one.name} ({one.base:.0%} before, {one.taught:.0%} now)" for one in mistakes if one.is_worse)
    fault = f"it makes more mistakes over {' and '.join(worse)}"
    return f"The taught model failed the safety check: {fault}. {_REFUSED}"


def worse_on_the_route(comparisons: Sequence[Comparison]) -> str:
    worse = (_compared(one) for one in comparisons if one.change is Change.WORSE)
    return f"The taught model is worse on the held-out part of the walk: {'; '.join(worse)}. {_REFUSED}"


def card(
    name: str, base: Model, findings: RouteFindings, steps: int, seed: int, notes: str, aliases: Aliases
) -> str:
    sections = cards.inherited(base, notes)
    sections[cards.NETWORK] += "\n\n" + _TAUGHT.format(base=cards.described(base), steps=steps, seed=seed)
    rows = []
    for path in dict.fromkeys(moment.take.path for moment in findings.learned):
        walked_s = time_s([moment for moment in findings.learned if moment.take.path == path])
        film = path.name if aliases.keep_names else aliases.of("film", str(path))
        rows.append((film, f"{length(walked_s)} of a route", "its trainer's", "not recorded"))
    sections[cards.SOURCES] = cards.sources_table(rows, sections[cards.SOURCES])
    return cards.write_card(name, sections | {"Checks on its route": "\n\n".join(summary_lines(findings))})


def _compared(comparison: Comparison) -> str:
    return f"{comparison.measure}, {comparison.base:.0%} before and {comparison.taught:.0%} now"
