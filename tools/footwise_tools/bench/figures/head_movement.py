"""The held-out streets again, with a head's movement, a wrong lens or a slow camera."""

from collections.abc import Iterator

from footwise_tools.bench.figures.data import RealData
from footwise_tools.bench.figures.streets import time_under, walked, warned_words
from footwise_tools.bench.figures.tables import NONE, FigureTable, Target, percent
from footwise_tools.walks.evaluation import gather
from footwise_tools.walks.gimbal import STILL
from footwise_tools.walks.trace import ON_COURSE, STOP

_TESTS = {
    "head": "With shake, swing, roll and tilt",
    "tilt": "Tilted down by 5 degrees",
    "fov-under": "Field of view stated 30% too small",
    "fov-over": "The same, too large",
    "pitch": "Told that it points 30 degrees down",
    "15-fps": "15 frames a second",
    "slow": "10 frames a second",
}
_ALLOWED_LOSS = 0.05  # of clear time, against the clips as filmed


def tables(data: RealData) -> Iterator[FigureTable]:
    findings = gather(walked(data.check(), _TESTS), _TESTS)
    filmed = findings.aid.shares["clear"]
    on_course = Target(at_least=time_under(ON_COURSE, filmed) - _ALLOWED_LOSS)
    stop = Target(at_most=time_under(STOP, filmed) + _ALLOWED_LOSS)
    rows = [["Target: within 5 points of the film", str(on_course), str(stop), "", "", str(NONE)]]
    for test, title in {STILL: "The narrower camera, held still", **_TESTS}.items():
        scores = findings.gimbal[test].scores
        rows.append(
            [
                title,
                on_course.judge(time_under(ON_COURSE, scores.shares["clear"])),
                stop.judge(time_under(STOP, scores.shares["clear"])),
                percent(time_under(STOP, scores.shares["busy"])),
                warned_words(scores),
                NONE.judge(scores.hazards.reached_on_course),
            ]
        )
    headings = ("Given", "Clear: on course", "Clear: stop", "Busy: stop", "Warned", "Reached on course")
    yield FigureTable("head-movement", headings, rows)
