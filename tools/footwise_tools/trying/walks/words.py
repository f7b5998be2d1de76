"""The findings as tables of words, for the terminal and the page alike."""

from collections.abc import Iterator
from dataclasses import astuple

from footwise_tools.common.wording import counted, length
from footwise_tools.logs.report.tables import WordTable, share
from footwise_tools.trying.walks.evaluation import DrawnScores, NearScores, WalkFindings
from footwise_tools.trying.walks.hindsight import Hindsight
from footwise_tools.trying.walks.scores import SETTLING_S, Hazards, Scores, Shares
from footwise_tools.trying.walks.trace import ON_COURSE, STOP, UNSURE

_NOTHING = "none"
_MAX_LISTED = 12


def summary(findings: WalkFindings) -> str:
    words = f"{counted(findings.clip_count, 'clip')}, {length(findings.time_s)}."
    if findings.unsurveyed is not None:
        words += f" The filmer's trail was found in {findings.clip_count - len(findings.unsurveyed)}."
    return words


def tables(findings: WalkFindings) -> dict[str, WordTable]:
    """By caption."""
    found = dict(_span_tables(findings))
    if (shares := findings.unlabelled).time_s:
        found[f"Time in videos with no table, {_time_and_rates(shares)}"] = _cue_table(shares)
    if findings.hindsight:
        found |= _hindsight_tables(findings.hindsight)
    if findings.gimbal:
        found["A head from a gimbal"] = _gimbal_table(findings)
    if findings.drawn:
        found["Drawn hazards, 1.5 s ahead"] = _drawn_table(findings.drawn)
    if findings.near:
        found["Things that passed near, as hazards"] = _near_table(findings.near, findings.aid)
    if agreement := findings.reencoded:
        rows = [("The aid", _percent(agreement.aid)), ("The plain rule", _percent(agreement.plain_rule))]
        found["After re-encoding the video"] = WordTable(("Answer", "Same kind of cue"), rows)
    if findings.modes:
        found["All the time, in each mode"] = WordTable(
            ("Mode", "On course", "Stop", "Stops a minute"),
            [(mode.capitalize(), *_brief(shares)) for mode, shares in findings.modes.items()],
        )
    return found


def lines(findings: WalkFindings) -> Iterator[str]:
    """Each row is a sentence that names its own columns, so it can be followed by ear."""
    yield summary(findings)
    found = tables(findings)
    if not found:
        yield f"Nothing to score: no span is a hazard, nor clear, busy or standing after {SETTLING_S:g} s."
    for caption, table in found.items():
        yield f"{caption}:"
        for name, *cells in table.rows:
            pairs = zip(table.headings[1:], cells, strict=True)
            said = ", ".join(f"{heading.lower()} {cell}" for heading, cell in pairs if cell != "")
            yield f"  {name}: {said or 'nothing to score'}"


def _cue_name(cue: str) -> str:
    return {ON_COURSE: "on course", "clear": "all clear"}.get(cue, cue)


def _time_and_rates(shares: Shares) -> str:
    rates = f"{shares.stops_per_minute:.1f} stops a minute, {shares.sounds_per_minute:.0f} sounds a minute"
    return f"{length(shares.time_s)}, {rates}"


def _span_tables(findings: WalkFindings) -> Iterator[tuple[str, WordTable]]:
    aid = findings.aid
    answers = {
        "The aid": aid,
        "The plain rule": findings.plain_rule,
        "Always on course": findings.always_on_course,
        "Always stop": findings.always_stop,
    }
    for label, shares in aid.shares.items():
        if shares.time_s:
            yield f"Time labelled {label}, {_time_and_rates(shares)}", _cue_table(shares)
    if aid.hazards.count or any(shares.time_s for shares in aid.shares.values()):
        rows = [(name, *_headline(scores, aid)) for name, scores in answers.items()]
        yield "Beside the baselines", WordTable(("Answer", *_headline_headings(aid)), rows)
    missed = [
        (one.clip, one.span.label, f"{one.span.to_s:g} s", "yes" if one.reached_on_course else "no")
        for one in aid.hazards.each
        if not one.warned
    ]
    if missed:
        caption = "Hazards missed" + f", the first {_MAX_LISTED}" * (len(missed) > _MAX_LISTED)
        yield caption, WordTable(("Clip", "Label", "At", "Reached on course"), missed[:_MAX_LISTED])
    if aid.road:
        sides = [("The aid", _percent(aid.road.towards), _percent(aid.road.away))]
        yield (
            f"Steering beside a road, {length(aid.road.time_s)}",
            WordTable(("Who", "Towards it", "Away"), sides),
        )


def _cue_table(shares: Shares) -> WordTable:
    def reasons(cue: str) -> str:
        parts = shares.reasons.get(cue, {}).items()
        return "; ".join(f"{reason.replace('_', ' ')} {_percent(part)}" for reason, part in parts)

    rows = [(_cue_name(cue).capitalize(), _percent(part), reasons(cue)) for cue, part in shares.cues.items()]
    return WordTable(("Cue", "Share", "For"), rows)


def _headline_headings(scores: Scores) -> list[str]:
    columns = ("on course", "stop", "stops a minute")
    labels = [label for label, shares in scores.shares.items() if shares.time_s]
    headings = [f"{label.capitalize()} {column}" for label in labels for column in columns]
    headings += ["Walking unsure"] if scores.walking.time_s else []
    return headings + (["Hazards warned", "Reached on course"] if scores.hazards.count else [])


def _headline(scores: Scores, aid: Scores) -> list[str]:
    """The cells under the headings that the aid's own scores call for."""
    cells = [
        cell for label in aid.shares if aid.shares[label].time_s for cell in _brief(scores.shares[label])
    ]
    cells += [_percent(scores.walking.cues.get(UNSURE, 0.0))] if aid.walking.time_s else []
    return cells + (_hazard_cells(scores.hazards) if scores.hazards.count else [])


def _brief(shares: Shares) -> list[str]:
    if shares.stops_per_minute is None:
        return [_NOTHING] * 3
    return [
        *(_percent(shares.cues.get(cue, 0.0)) for cue in (ON_COURSE, STOP)),
        f"{shares.stops_per_minute:.1f}",
    ]


def _hazard_cells(hazards: Hazards) -> list[str]:
    return [f"{hazards.warned} of {hazards.count}", str(hazards.reached_on_course)]


def _hindsight_tables(hindsight: Hindsight) -> dict[str, WordTable]:
    went = {"Went straight on": hindsight.straight, "Turned": hindsight.turning}
    aim = _degrees(hindsight.aim_error_deg), _degrees(hindsight.straight_ahead_error_deg)
    steering = _percent(hindsight.steered_with_turn), _percent(hindsight.steered_against_turn), *aim
    return {
        "Hindsight, by what the filmer did in the next 2 s": WordTable(
            ("The filmer", "Time", "On course", "Stop", "Stops a minute"),
            [(name, length(shares.time_s), *_brief(shares)) for name, shares in went.items()],
        ),
        "Hindsight on steering": WordTable(
            ("Who", "With the turn", "Against it", "Aim error", "Error of straight ahead"),
            [("The aid", *steering)],
        ),
    }


def _gimbal_table(findings: WalkFindings) -> WordTable:
    def row(name: str, scores: Scores, *errors_deg: float | None) -> list[str]:
        errors = ["" if error_deg is None else _degrees(error_deg) for error_deg in errors_deg]
        return [name, *_headline(scores, findings.aid), *errors]

    rows = [
        row(name, one.scores, one.turn_error_deg, one.turn_ignored_deg)
        for name, one in findings.gimbal.items()
    ]
    headings = ("View", *_headline_headings(findings.aid), "Turn error", "Error of ignoring the turn")
    return WordTable(headings, [row("as filmed", findings.aid, None, None), *rows])


def _drawn_table(drawn: DrawnScores) -> WordTable:
    headings = (
        *("Kind", "Count", "Warned", "Without the drawing", "Only with it"),
        *("Warned or steered", "Either without the drawing", "Either only with it", "Reached on course"),
    )
    rows = [
        (kind.capitalize(), count, *(_percent(part / count if count else None) for part in parts))
        for kind, (count, *parts) in ((kind, astuple(score)) for kind, score in drawn.kinds.items())
    ]
    return WordTable(headings, rows)


def _near_table(near: NearScores, aid: Scores) -> WordTable:
    widths = {"1.5 m wide": (near.wide, near.wide_scores), "Own width": (near.own_width, aid)}
    rows = [
        (name, *_hazard_cells(hazards), *_brief(scores.shares["clear"])[:2])
        for name, (hazards, scores) in widths.items()
    ]
    return WordTable(("Wearer", "Warned", "Reached on course", "Clear on course", "Clear stop"), rows)


def _percent(part: float | None) -> str:
    return _NOTHING if part is None else share(part, 1.0)


def _degrees(angle_deg: float | None) -> str:
    return _NOTHING if angle_deg is None else f"{angle_deg:.2f} degrees"
