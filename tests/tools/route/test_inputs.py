import pytest

from footwise.errors import DataError
from footwise_tools.route.inputs import route_films

SPANS, GAZE = "from_s,to_s,label\n0,2,clear\n", "time,x,y\n0,10,10\n0.1,11,11\n"


def folder_with(tmp_path, files):
    for name, text in {"walk.mp4": "", **files}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / "walk.mp4"


@pytest.mark.parametrize(
    ("files", "is_route"),
    [
        ({}, True),
        ({"walk.csv": SPANS}, True),
        ({"WALK.CSV": "\ufeffMy walk\r\n\r\nFrom;To;Label\r\n0,5;2;Clear\r\n"}, True),
        ({"notes.txt": "Mind the second kerb."}, True),
        ({"walk.csv": GAZE}, False),
        ({"export.tsv": GAZE.replace(",", "\t").upper()}, False),
        ({"walk.csv": "Time,B POR X,B POR Y\n0,1,1\n"}, False),
        ({"manifest.csv": "recording\nwalk.mp4\n"}, False),
        ({"walk.csv": SPANS, "manifest.csv": "recording\nwalk.mp4\n"}, False),
    ],
)
def test_the_headings_beside_a_video_say_whether_it_is_a_route(tmp_path, files, is_route):
    video = folder_with(tmp_path, files)
    assert route_films([video]) == route_films([tmp_path]) == [video] * is_route


def test_a_study_in_which_one_video_lacks_its_gaze_is_still_a_study(tmp_path):
    folder_with(tmp_path, {"b/other.mp4": "", "b/other.csv": GAZE})
    assert route_films([tmp_path]) == []


def test_a_film_counts_once_and_may_bring_its_table(tmp_path):
    video = folder_with(tmp_path, {"walk.csv": SPANS})
    assert route_films([tmp_path / "walk.csv", video, tmp_path]) == [video]


def test_what_is_given_beside_a_film_is_never_passed_over(tmp_path, park):
    video = folder_with(tmp_path, {})
    for other, cause in ((tmp_path / "typo.mp4", "does not exist"), (park, "one kind at a time")):
        with pytest.raises(DataError, match=cause):
            route_films([video, other])
