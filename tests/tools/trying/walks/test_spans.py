import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.errors import DataError
from footwise_tools.trying.walks.clips import find_clips, holds_walks
from footwise_tools.trying.walks.spans import LABELS, Span, read_spans

HEADINGS = "from_s,to_s,label,note\n"
SPANS = (Span(0.0, 2.5, "clear"), Span(2.5, 4.0, "drop", "stairs, going down"))


def clip_with(folder, table, name="walk"):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.mp4").touch()
    (folder / f"{name}.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    return folder / f"{name}.mp4"


@pytest.mark.parametrize(
    "table",
    [
        HEADINGS + '0,2.5,clear,\n2.5,4,drop,"stairs, going down"\n',
        "\ufeffMy walk\r\n\r\nFrom (s);To (s);Label;Notes\r\n"
        "2,5;4;Drop ;stairs, going down\r\n;;;\r\n0;2,5;CLEAR",
        "label\tnote\tfrom\tto\nclear\t\t0\t2.5\nclear\t\t0\t2.5\ndrop\tstairs, going down\t2.5\t4\n",
    ],
)
def test_spans_read_the_same_however_they_were_saved(tmp_path, table):
    video = clip_with(tmp_path, table)
    assert holds_walks(video)
    assert find_clips([tmp_path])[0].spans == SPANS


@given(st.lists(st.tuples(st.integers(0, 99_999), st.integers(1, 999), st.sampled_from(LABELS)), unique=True))
def test_any_spans_survive_a_spreadsheet_with_decimal_commas(tmp_path_factory, rows):
    spans = {Span(start / 10, (start + long) / 10, label) for start, long, label in rows}
    path = tmp_path_factory.mktemp("spans") / "walk.csv"
    lines = (f"{span.from_s};{span.to_s};{span.label}".replace(".", ",") for span in spans)
    path.write_text("\n".join(["from_s;to_s;label", *lines]))
    assert set(read_spans(path)) == spans


@pytest.mark.parametrize(
    ("table", "said"),
    [
        (HEADINGS + "0,1,clear\n1,2,obstacel\n", "line 3: 'obstacel' is not a label"),
        (HEADINGS + "0,1,\n", "line 2: '' is not a label"),
        (HEADINGS + "3,1,clear\n", "line 2: the span runs from 3 s to 1 s"),
        (HEADINGS + "0,,clear\n", "line 2: '' is not a time; write every to_s as"),
        (HEADINGS + "-1,inf,clear\n", "line 2: from_s needs the seconds"),
        (
            HEADINGS + "00:01:00,00:03:00,clear\n00:05:00,00:09:00,drop\n",
            "line 3: every time is in whole minutes",
        ),
        (HEADINGS + "0,1,near,a pole, on the left\n", "line 2: there are more cells than headings"),
        (HEADINGS + '0,1,near,"a pole\n1,2,drop,\n', "line 3: a note takes in the row '1,2,drop,'"),
        ("from_s,until,label\n0,1,clear\n", "has no column 'to_s'"),
        ("0,1,clear\n", "has no column 'from_s'"),
        ((HEADINGS + "0,1,clear\n").encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_broken_table_gets_one_line_that_names_the_fault(footwise, tmp_path, table, said):
    result = footwise("evaluate", clip_with(tmp_path, table))
    assert result.exit_code == 1
    (line,) = result.output.splitlines()
    assert "walk.csv" in line
    assert said in line


@pytest.mark.parametrize("gaze", ["time,x,y\n0,1,1\n", "t,x,y,label\n0,1,1,road\n", "from,to,x,y\n0,1,1,1\n"])
def test_a_table_of_gaze_is_not_taken_for_spans(tmp_path, gaze):
    assert not holds_walks(clip_with(tmp_path, gaze))


def test_clips_csv_gives_the_road_and_the_lens_from_the_folder_above(tmp_path):
    for name in "abc":
        clip_with(tmp_path / "learn", HEADINGS, name)
    (tmp_path / "clips.csv").write_text("clip,road_side,hfov_deg\nA,Left,\nb.mp4,right,80\n")
    facts = [(clip.road_sign, clip.hfov_deg) for clip in find_clips([tmp_path / "learn"])]
    assert facts == [(-1, None), (1, 80), (0, None)]


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("walk,rihgt,", "not a side"),
        ("walk,,1.2", "from 20 to 160"),
        ("walk,left,\nwalk,right,", "otherwise"),
    ],
)
def test_a_broken_clips_csv_is_refused(tmp_path, rows, said):
    (tmp_path / "clips.csv").write_text(f"clip,road_side,hfov_deg\n{rows}\n")
    with pytest.raises(DataError, match=said):
        find_clips([clip_with(tmp_path, HEADINGS)])


def test_a_clip_whose_name_a_spreadsheet_has_made_a_number_keeps_its_facts(tmp_path):
    (tmp_path / "clips.csv").write_text("clip,road_side\n7,left\n")
    assert find_clips([clip_with(tmp_path, HEADINGS, "007")])[0].road_sign == -1


def test_wide_digits_and_unbreakable_spaces_are_read_as_plain_ones(tmp_path):
    (tmp_path / "walk.csv").write_text(
        "from,to,label,note\n0,\uff12\uff0e\uff15,drop,stairs\xa0down\n", "utf-8"
    )
    assert read_spans(tmp_path / "walk.csv") == (Span(0, 2.5, "drop", "stairs down"),)


def test_times_may_be_written_as_a_video_player_shows_them(tmp_path):
    (tmp_path / "walk.csv").write_text("from,to,label\n0,0:42,clear\n0:42,1:05.5,drop\n")
    assert read_spans(tmp_path / "walk.csv") == (Span(0, 42, "clear"), Span(42, 65.5, "drop"))
