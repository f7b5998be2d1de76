import json
import shutil
from collections import Counter

import pytest

from footwise import Core, open_source
from tests.edge.capture.clips import write_clip
from tests.tools.browser import audit, opened
from tests.tools.trying.walks import street

NAME, NOTE = "<i>street", "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return street.film(tmp_path_factory.mktemp("unlabelled") / "street.mp4", street.frames(5))


@pytest.fixture(scope="module")
def walks(video, tmp_path_factory):
    """Nothing could warn of the second clip's drop: its picture is black."""
    folder = tmp_path_factory.mktemp("walks")
    shutil.copy(video, folder / "open.mp4")
    (folder / "open.csv").write_text("from_s,to_s,label\n0,5,clear\n2,4,near\n")
    street.film(folder / f"{NAME}.mp4", [(t_s, picture * 0) for t_s, picture in street.frames(1)])
    (folder / f"{NAME}.csv").write_text(f"from_s,to_s,label,note\n0,1,drop,{NOTE}\n")
    (folder / "clips.csv").write_text("clip,road_side\nopen,left\n")
    return folder


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def run(footwise, walks, out):
    names = "hindsight", "swing", "slow", "pole", "near", "re-encode", "hazards-only"
    tests = [part for name in names for part in ("--test", name)]
    outputs = "--json", out / "walks.json", "--html", out / "walks.html", "--keep-names"
    result = footwise("evaluate", walks, *tests, *outputs, "--jobs", 1, "--cache", out)
    assert result.exit_code == 0, result.output
    return result.output, json.loads((out / "walks.json").read_text())


def test_the_shares_are_those_of_the_core_run_by_itself(run, video):
    with open_source(video) as source:
        core = Core(source.camera)
        said = [result.cue for result in map(core.step, source) if result.t_s >= 1.5]
    cues = Counter("none" if cue.reason == "unseen" and cue.t_s < 4 else cue.kind.value for cue in said)
    expected = {cue: count / cues.total() for cue, count in cues.items()}
    assert run[1]["aid"]["shares"]["clear"]["cues"] == pytest.approx(expected, abs=1e-3)


def test_the_constant_answers_stand_beside_the_aid(run):
    text, figures = run
    answers = [figures[who]["hazards"] for who in ("aid", "always_on_course", "always_stop")]
    assert [(one["warned"], one["reached_on_course"]) for one in answers] == [(0, 0), (0, 1), (1, 0)]
    assert "Always stop: clear on course 0%, clear stop 100%" in text
    assert "The plain rule: clear on course" in text and "sounds a minute" in text
    assert figures["plain_rule"]["shares"]["clear"]["time_s"] == pytest.approx(3.5, abs=0.1)
    assert figures["aid"]["road"]["time_s"] == pytest.approx(3.5, abs=0.1)


def test_each_extra_test_reports(run):
    figures = run[1]
    assert figures["unsurveyed"] == [NAME]
    assert figures["hindsight"]["straight"]["time_s"] == pytest.approx(1.45, abs=0.1)
    assert list(figures["gimbal"]) == ["narrow", "swing", "slow"]
    swing = figures["gimbal"]["swing"]
    assert swing["turn_error_deg"] < swing["turn_ignored_deg"] / 4
    assert [met["kind"] for met in figures["drawn"]["each"]] == ["pole"]
    assert figures["near"]["wide"]["count"] == 1
    assert figures["reencoded"]["plain_rule"] > 0.5 and "The aid: same kind of cue" in run[0]
    assert "none" not in figures["modes"]["hazards-only"]["cues"]


def test_the_page_is_private_and_shows_the_missed_hazard_with_its_note_as_text(run, out):
    assert (out / "walks.html").stat().st_mode & 0o777 == 0o600
    with opened(out / "walks.html") as page:
        assert page.locator("script, i").count() == 0
        assert page.get_by_role("heading", name=f"In {NAME}").is_visible()
        first = page.locator(".events .missed").first
        first.scroll_into_view_if_needed()
        assert NOTE in first.inner_text()
        assert (
            first.locator("img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)") > 0
        )


def test_the_page_is_accessible(run, out):
    with opened(out / "walks.html") as page:
        assert audit(page) == []


def test_two_processes_give_the_same_figures_and_unlabelled_videos_are_named(
    footwise, run, walks, video, out
):
    result = footwise(
        "evaluate", *walks.iterdir(), video, "--jobs", 2, "--json", out / "two.json", "--keep-names"
    )
    assert f"Left out: {video}" in result.output
    assert json.loads((out / "two.json").read_text())["aid"] == run[1]["aid"]


def test_hindsight_needs_no_table(footwise, video, out):
    result = footwise("evaluate", video, "--test", "hindsight", "--cache", out)
    assert "Went straight on: time 1." in result.output
    assert "Time in videos with no table, 3.5 s," in result.output


def test_re_encoding_and_hazards_only_need_no_table(footwise, video):
    result = footwise("evaluate", video, "--test", "re-encode", "--test", "hazards-only")
    assert "The aid: same kind of cue" in result.output and "Hazards-only: on course 0%" in result.output


def test_a_table_with_nothing_to_score_says_so(footwise, walks, tmp_path):
    shutil.copy(walks / f"{NAME}.mp4", tmp_path / "walk.mp4")
    (tmp_path / "labels.csv").write_text("from_s,to_s,label\n0,1,clear\n")
    assert "Nothing to score" in footwise("evaluate", tmp_path).output


def test_results_number_the_clips_unless_names_are_asked_for(footwise, walks, tmp_path):
    files = [tmp_path / name for name in ("a.json", "a.csv", "a.html")]
    options = "--json", files[0], "--csv", files[1], "--html", files[2], "--jobs", 1
    for _ in range(2):  # the second run replaces the first one's files
        assert f"clip 1 is {walks / NAME}.mp4" in footwise("evaluate", walks / f"{NAME}.mp4", *options).output
    texts = [file.read_text(encoding="utf-8") for file in files]
    assert not any(str(walks) in text for text in texts)
    assert ["street" in text for text in texts] == [False, False, True]  # the page has its pictures anyway
    assert list(json.loads(texts[0])["clips"]) == ["clip 1"]
    assert "as filmed,hazards,always stop,warned,1," in texts[1]


def test_one_broken_video_costs_only_itself(footwise, walks, tmp_path):
    shutil.copy(walks / f"{NAME}.mp4", tmp_path / "whole.mp4")
    (tmp_path / "broken.mp4").write_bytes((walks / "open.mp4").read_bytes()[:5000])
    outputs = "--html", tmp_path / "a.html", "--json", tmp_path / "a.json"
    result = footwise("evaluate", tmp_path, *outputs, "--jobs", 1)
    assert result.exit_code == 0 and f"Left out: {tmp_path / 'broken.mp4'} is cut short" in result.stderr
    page = (tmp_path / "a.html").read_text()
    assert "Left out: broken.mp4 is cut short" in page and "whole.mp4" in page and str(tmp_path) not in page
    assert json.loads((tmp_path / "a.json").read_text())["left_out"] == ["clip 1"]
    (tmp_path / "whole.mp4").write_bytes(b"")
    assert "No other video can be read" in footwise("evaluate", tmp_path, "--jobs", 1).stderr


def test_a_gap_in_a_video_is_never_counted_as_time_under_one_cue(footwise, tmp_path):
    video = write_clip(tmp_path / "walk.mkv", [0, 40, 80, 1_800_080, 1_800_120])
    assert "has a gap of 30 min 0 s after 0:00.1" in footwise("evaluate", video).stderr
    footwise("run", video, "--log", tmp_path / "log")
    footwise("report", tmp_path / "log", "--out", tmp_path / "a.html")
    assert "For over 99% of the time the log has no frames" in (tmp_path / "a.html").read_text()


LABELS, NOTES = "from_s,to_s,label\n0,1,drop\n", "time,note\n0.5,Post box\n"


@pytest.mark.parametrize(
    ("tables", "is_labelled", "said"),
    [
        ({"notes.csv": NOTES}, False, "notes.csv, since it has no labels"),
        ({"walk.csv": NOTES}, False, "walk.csv, since it has no labels"),
        ({"walk.csv": "table,group,predictor,measure,value,low,high\n"}, False, "since it has no labels"),
        ({"walk.xlsx": "PK"}, False, "a workbook is not read; if it holds labels, save it as walk.csv"),
        ({"walk.mp4.csv": LABELS, "notes.csv": NOTES}, True, None),
        ({"WALK.csv.txt": LABELS, "walk.xlsx": "PK"}, True, None),
        ({"labels.csv": LABELS, "walk.csv": NOTES}, True, None),
        ({"walk.csv": LABELS, "walk (1).csv": LABELS}, True, "walk (1).csv, since it holds labels, but"),
    ],
)
def test_whatever_lies_beside_a_video_is_read_or_named(footwise, walks, tmp_path, tables, is_labelled, said):
    shutil.copy(walks / f"{NAME}.mp4", tmp_path / "walk.mp4")
    for name, text in tables.items():
        (tmp_path / name).write_text(text)
    for data in tmp_path, tmp_path / "walk.mp4":
        result = footwise("evaluate", data)
        assert result.exit_code == 0 and result.stderr.startswith("Scoring videos of walks. --job names")
        assert ("Hazards missed" in result.stdout) == is_labelled
        assert said in result.stderr if said else "Not used" not in result.stderr


def test_the_user_may_name_the_job(footwise, walks, tmp_path):
    shutil.copy(walks / f"{NAME}.mp4", tmp_path / "walk.MTS")
    (tmp_path / "walk.csv").write_text("time,x,y\n")
    assert footwise("evaluate", tmp_path, "--no-blur").stderr.startswith("Scoring gaze. --job names")
    assert "it needs --job walks" in footwise("evaluate", tmp_path, "--test", "hindsight").stderr
    result = footwise("evaluate", tmp_path, "--job", "walks")
    assert result.stderr.startswith("Scoring videos of walks.\n") and "The video lasts" in result.stdout


def test_the_settings_reach_the_aid(footwise, walks, tmp_path):
    lens = "width_px=99\nheight_px=99\nfx_px=80\nfy_px=80\ncx_px=49\ncy_px=49\n"
    (tmp_path / "square.toml").write_text(f"[camera.lens]\n{lens}")
    result = footwise("evaluate", walks / "open.mp4", "--config", tmp_path / "square.toml")
    assert "camera.lens was measured at 99x99" in result.output


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        ("from_s,to_s,label\n0,5000,clear\n", [], "lasts 0.9 s, but its table has a span from 0 to 5000"),
        (
            "from_s,to_s,label\n",
            ["--reference"],
            "--reference does not apply to videos of walks; it needs --job gaze",
        ),
        ("from_s,to_s,label\n", ["--model", "absent.onnx"], "absent.onnx"),
        (None, ["--test", "shake"], "has no table of spans; put walk.csv beside it"),
        ("time,x,y\n", [], "has no times under 'time'"),
    ],
)
def test_a_mistake_gets_a_clear_line(footwise, walks, tmp_path, table, options, said):
    shutil.copy(walks / f"{NAME}.mp4", tmp_path / "walk.mp4")
    if table:
        (tmp_path / "walk.csv").write_text(table)
    result = footwise("evaluate", tmp_path / "walk.mp4", *options, "--cache", tmp_path / "cache")
    assert result.exit_code != 0
    assert said in result.output.splitlines()[-1]
