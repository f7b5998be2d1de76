import pytest
from scipy.stats import binomtest

from footwise.errors import DataError
from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.schema import CUED, SILENT, Bookmark, Health, TrialEnd
from footwise.fieldlog.trial import start_trial
from footwise.settings.log import TrialSettings
from footwise_tools.logs.observer import read_observations
from footwise_tools.logs.report.trial import compare_arms, rate_ratio
from footwise_tools.logs.summary import WalkSummary
from tests.edge.fieldlog.made_up import write_live_walk


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    """Each beeps at 1005 s, and has a block from 20 s to 50 s after that, then one to 80 s."""
    folder = tmp_path_factory.mktemp("trials")
    for participant in ("P1", "007"):
        trial = start_trial(TrialSettings(participant=participant, route="A", block_s=30), 1005.0, 20.0)
        write_live_walk(
            folder, [[1000 + step / 4 for step in range(400)]], [trial, TrialEnd(1085.0, "button")]
        )
    return [WalkSummary(walk) for walk in find_walks(folder)]


def read(tmp_path, text, summaries):
    (tmp_path / "seen.csv").write_text(text)
    return read_observations(tmp_path / "seen.csv", summaries)


@pytest.mark.parametrize(
    "text",
    [
        "time,event\n10,veer\n25.5,contact\n30,contact\n75,intervention\n",
        "Monday\n\nEvent;Time (s)\nVEER;10\nContact;25,5\n;\ncontacts;30\nIntervention;75\n",
        "time,event\n0:10,veer\n0:25.5,contact\n1:15,intervention\n0:00:30,contact\n",
        "time,event\n12:59:50 PM,sync\n1:00:00 PM,veer\n1:00:15.5 PM,contact\n13:00:20,contact\n"
        "13:01:05,intervention",
    ],
    ids=["plain", "spreadsheet", "stopwatch", "wall clock"],
)
def test_events_fall_in_their_arms_however_the_time_is_written(tmp_path, trials, text):
    observed = read(tmp_path, text, trials[:1])
    assert [(seen.t_s, seen.kind, seen.arm) for seen in observed[trials[0]]] == [
        (1015, "veer", None),
        (1030.5, "contact", SILENT),
        (1035, "contact", SILENT),
        (1080, "intervention", CUED),
    ]
    (arms,) = compare_arms(trials[:1], observed)
    counts = {name: (cued, silent) for name, cued, _, silent, *_ in arms.table.rows}
    assert (counts["Observed: contact"], counts["Computed: stop cue"]) == ((0, 2), (3, 3))
    assert arms.exposure.count("blocks lasted 30.0 s") == 2


def test_a_walk_without_rows_is_unobserved_and_codes_survive_a_spreadsheet(tmp_path, trials):
    assert read(tmp_path, "participant,time,event\n7,0,sync\n", trials) == {trials[1]: []}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("participant,time,event\nP1,30,contcat\n", "line 2: 'contcat' is not an event"),
        ("participant,time,event\nP1,,contact\n", "line 2: '' is not a time"),
        ("participant,time,event\nP1,0:30,veer\nP1,1.15,veer\n", "line 3: '1.15' is not a time"),
        ("participant,time,event\nP1,14:02:11,veer\n", "no time falls within"),
        ("participant,time,event\nP1,0,sync\nP1,5,sync\n", "line 3: a second sync"),
        ("participant,time,event\nP9,30,veer\n", "no trial in these logs fits 'P9'"),
        ("participant,time,event\nP1,00:01:00,veer\nP1,01:15:00,veer\n", "whole minutes"),
        ("time,event\n30,veer\n", "more than one trial fits"),
    ],
)
def test_a_doubtful_table_is_refused_by_line(tmp_path, trials, text, cause):
    with pytest.raises(DataError, match=cause):
        read(tmp_path, text, trials)


@pytest.mark.parametrize(("count", "other"), [(3, 12), (0, 4), (7, 7)])
def test_the_interval_is_the_exact_conditional_one(count, other):
    low, high = binomtest(count, count + other).proportion_ci(method="exact")
    expected = [count / other * 2, low / (1 - low) * 2, high / (1 - high) * 2]
    assert rate_ratio(count, 60, other, 120) == pytest.approx(expected)
    assert rate_ratio(0, 60, 0, 120) is None


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    """Two ordinary walks. Each is ready at 1002 s, and the first has a mark at 1012 s."""
    folder = tmp_path_factory.mktemp("lessons")
    for events in ([Bookmark(1012.0)], []):
        write_live_walk(folder, [[1002 + step / 4 for step in range(160)]], [Health(1000.0), *events])
    return [WalkSummary(walk) for walk in find_walks(folder)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("time,note\n0:20,hesitated\n", [(1022, "note", "hesitated")]),
        (
            "time,event,note\n20,Lost the wall,\n25,Contact,bin\n",
            [(1022, "Lost the wall", ""), (1027, "contact", "bin")],
        ),
        ("time,event\n14:00:05,sync\n14:00:25,veer\n", [(1022, "veer", "")]),
        ("time,event\n14:00:15,mark\n14:00:25,veer\n", [(1012, "mark", ""), (1022, "veer", "")]),
    ],
    ids=["notes alone", "own words", "sync", "the mark button"],
)
def test_a_lesson_is_timed_from_when_the_aid_was_ready_or_from_a_mark(tmp_path, lessons, text, expected):
    (events,) = read(tmp_path, text, lessons[:1]).values()
    assert [(seen.t_s, seen.kind, seen.note) for seen in events] == expected


def test_notes_on_several_lessons_must_name_their_walk(tmp_path, lessons, trials):
    with pytest.raises(DataError, match="more than one walk fits; name its folder"):
        read(tmp_path, "time,note\n5,a\n", lessons)
    name = lessons[1].walk.name
    assert list(read(tmp_path, f"walk,time,note\n{name},5,a\n", [*trials, *lessons])) == [lessons[1]]
    with pytest.raises(DataError, match="no press of the mark button"):
        read(tmp_path, f"walk,time,event\n{name},5,mark\n", lessons)
