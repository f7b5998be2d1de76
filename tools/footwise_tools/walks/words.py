"""The findings as lines of text."""

from footwise_tools.walks.evaluation import Findings
from footwise_tools.walks.scores import Scores, Shares
from footwise_tools.walks.trace import ON_COURSE
from footwise_tools.wording import counted, length


def lines(findings: Findings) -> list[str]:
    said = [f"{counted(findings.clip_count, 'clip')}, {length(findings.time_s)}."]
    for label, shares in findings.aid.shares.items():
        if shares.time_s:
            said.append(f"{label.capitalize()}, {length(shares.time_s)}: {_shares(shares)}.")
            said += [f"  {cue}: {_percents(reasons)}" for cue, reasons in shares.reasons.items()]
    said.append(f"Hazards: {_hazards(findings.aid)}.")
    said += [
        f"  missed: {one.clip}, {one.span.label} at {one.span.to_s:g} s"
        + (", reached on course" if one.reached_on_course else "")
        for one in findings.aid.hazards.each
        if not one.warned
    ]
    if road := findings.aid.road:
        said.append(
            f"Beside a road, {length(road.time_s)}: steers to it {road.towards:.0%}, away {road.away:.0%}."
        )
    said.append(f"Always on course: on course 100%; {_hazards(findings.always_on_course)}.")
    said.append(f"Always stop: on course 0%; {_hazards(findings.always_stop)}.")
    return said


def _percents(shares: dict[str, float]) -> str:
    return ", ".join(
        f"{'on course' if name == ON_COURSE else name.replace('_', ' ')} {share:.0%}"
        for name, share in shares.items()
    )


def _shares(shares: Shares) -> str:
    return f"{_percents(shares.cues)}; {shares.stops_per_minute:.1f} stops a minute"


def _hazards(scores: Scores) -> str:
    hazards = scores.hazards
    return f"warned {hazards.warned} of {hazards.count}, reached on course {hazards.reached_on_course}"
