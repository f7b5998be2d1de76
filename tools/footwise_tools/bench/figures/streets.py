"""The cues on real walks, as `footwise evaluate` scores them. One pass of each clip serves every table."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.tables import NONE, FigureTable, Target, marked, percent, share_of
from footwise_tools.trying.walks.choices import HAZARDS_ONLY, REENCODE
from footwise_tools.trying.walks.evaluation import WalkFindings, gather, whole_shares
from footwise_tools.trying.walks.gimbal import STILL
from footwise_tools.trying.walks.running import ClipOutcome
from footwise_tools.trying.walks.scores import Scores, Shares
from footwise_tools.trying.walks.trace import ON_COURSE, STOP, UNSURE

_MOVEMENTS = {
    "head": "With shake, swing, roll and tilt",
    "tilt": "Tilted down by 5 degrees",
    "fov-under": "Field of view stated 30% too small",
    "fov-over": "The same, too large",
    "pitch": "Told that it points 30 degrees down",
    "15-fps": "15 frames a second",
    "slow": "10 frames a second",
}
_ALLOWED_LOSS = 0.05  # of the time, against the clips as filmed
_WARNED = _SAME_KIND = Target(at_least=0.9)
_INDOORS, _INDOOR_SOUNDS = ("office", "doorstep"), Target(at_most=40, form="{:.0f}".format)


@dataclass(frozen=True, slots=True)
class _Row:
    title: str
    figure: Callable[[Scores], float]
    target: Target | None = None
    form: Callable[[float], str] = percent

    def cell(self, scores: Scores, is_judged: bool) -> str:
        if math.isnan(value := self.figure(scores)):
            return "no data" if is_judged else ""
        return self.target.judge(value) if self.target and is_judged else self.form(value)


def _time_under(cue: str, shares: Shares) -> float:
    return shares.cues.get(cue, 0.0) if shares.time_s else math.nan


def _share(label: str, cue: str) -> Callable[[Scores], float]:
    return lambda scores: _time_under(cue, scores.shares[label])


_SHARES = (
    _Row("Clear time: on course", _share("clear", ON_COURSE), Target(at_least=0.9)),
    _Row(
        "Clear time: neutral on unseen ground at the start, which counts as on course",
        lambda one: one.shares["clear"].unseen_at_start,
    ),
    _Row("Clear time: stop", _share("clear", STOP), Target(at_most=0.005)),
    _Row("Busy time: stop", _share("busy", STOP), Target(at_most=0.03)),
    _Row("Standing time: stop", _share("standing", STOP), Target(at_most=0.03)),
    _Row("Walking time: unsure", lambda one: _time_under(UNSURE, one.walking), Target(at_most=0.05)),
    _Row(
        "Walking time: sounds a minute",
        lambda one: one.walking.sounds_per_minute or math.nan,
        None,
        "{:.0f}".format,
    ),
    _Row(
        "Steering towards a road's side",
        lambda one: one.road.towards if one.road else math.nan,
        Target(at_most=0.01),
    ),
    _Row("Hazards reached on course", lambda one: one.hazards.reached_on_course, NONE, NONE.form),
)


def tables(data: RealData) -> Iterator[FigureTable]:
    held_out = data.walked(data.check(), [REENCODE, *_MOVEMENTS])
    yield FigureTable("streets", *_scores(held_out, data.walked(data.learn(), [REENCODE])))
    head_worn = data.walked(data.check("head-worn"), [REENCODE, *_MOVEMENTS])
    yield FigureTable("head-worn", *_scores(head_worn, data.walked(data.learn("head-worn"), [REENCODE])))
    yield _head_movement(gather(held_out + head_worn, _MOVEMENTS))
    rows = [_walk_row(one) for one in data.walked(data.clips("walks"), [HAZARDS_ONLY])]
    sounds = f"Sounds a minute (indoors: {_INDOOR_SOUNDS})"
    headings = ("Walk", "On course", "Unsure", "Stop", "Stop in hazards-only mode (no more)", sounds)
    yield FigureTable("other-walks", headings, rows)


def _warned(scores: Scores, is_judged: bool = False) -> str:
    warned, count = scores.hazards.warned, scores.hazards.count
    words = f"{warned} of {count}"
    return _WARNED.judge(share_of(warned, count), words) if is_judged else words


def _scores(check: list[ClipOutcome], learn: list[ClipOutcome]) -> tuple[list[str], list[list[object]]]:
    parts = [gather(outcomes, [REENCODE]) for outcomes in (check, learn)]
    both = gather(check + learn, [REENCODE])
    answers = [(part.aid, True) for part in parts] + [(part.plain_rule, False) for part in parts]
    answers += [(both.always_on_course, False), (both.always_stop, False)]
    rows: list[list[object]] = [
        [row.title, row.target or "", *(row.cell(*answer) for answer in answers)] for row in _SHARES
    ]
    rows.append(["Hazards warned", _WARNED, *(_warned(*answer) for answer in answers)])
    agreements = [part.reencoded for part in parts if part.reencoded]
    same = [_SAME_KIND.judge(one.aid or 0.0) for one in agreements]
    same += [percent(one.plain_rule or 0.0) for one in agreements]
    rows.append(["Same kind of cue after re-encoding", _SAME_KIND, *same, "", ""])
    baselines = "Plain rule, `check`", "Plain rule, `learn`", "Always on course", "Always stop"
    return ["Score", "Target", "`check`", "`learn`", *baselines], rows


def _head_movement(findings: WalkFindings) -> FigureTable:
    shares = {
        "Clear: on course": (_share("clear", ON_COURSE), -1),
        "Clear: stop": (_share("clear", STOP), 1),
        "Busy: stop": (_share("busy", STOP), 1),
    }
    views = {"As filmed": findings.aid, "The narrower camera, held still": findings.gimbal[STILL].scores}
    views |= {title: findings.gimbal[test].scores for test, title in _MOVEMENTS.items()}
    rows = [
        [
            title,
            *(
                marked(percent(share(scores)), worse * (share(scores) - share(findings.aid)) <= _ALLOWED_LOSS)
                for share, worse in shares.values()
            ),
            _warned(scores),
            NONE.judge(scores.hazards.reached_on_course),
        ]
        for title, scores in views.items()
    ]
    given = "Given (each share at most 5 points worse than as filmed)"
    return FigureTable("head-movement", (given, *shares, "Warned", f"Reached on course ({NONE})"), rows)


def _walk_row(outcome: ClipOutcome) -> Sequence[str]:
    shares, name = whole_shares([outcome]), outcome.clip.name
    on_course, unsure, stop = (_time_under(cue, shares) for cue in (ON_COURSE, UNSURE, STOP))
    hazards_only = Target(at_most=stop).judge(_time_under(STOP, whole_shares([outcome], HAZARDS_ONLY)))
    words = _INDOOR_SOUNDS.judge if name in _INDOORS else _INDOOR_SOUNDS.form
    return (
        f"`{name}`",
        *map(percent, (on_course, unsure, stop)),
        hazards_only,
        words(shares.sounds_per_minute or 0),
    )
