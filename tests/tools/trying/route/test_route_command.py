import json
import shutil
import stat
import wave

import cv2
import numpy as np
import pytest
from scipy.signal import correlate

from footwise.fieldlog.reader import find_walks
from footwise.fieldlog.schema import Said, Step
from footwise.output.speech import speak
from footwise.output.tones import RATE_HZ
from footwise.settings.sound import SoundSettings
from footwise_tools.common.movie import MovieWriter
from footwise_tools.simulator.leading.walk import FPS
from footwise_tools.trying.route.notes import read_notes
from tests.rig import town

NOTES = 'time,words\n0:06,"Kerb down, then [[flat]]"\n0:18,Café on your left\n'


@pytest.fixture(scope="module")
def folder(tmp_path_factory, footwise):
    """A film, its notes, the route taught from them, and a logged run along it."""
    folder = tmp_path_factory.mktemp("route")
    with MovieWriter(folder / "walk.mp4", FPS) as movie:
        for moment in town.guided()[1]:
            movie.add(moment.picture, moment.t_s)
    (folder / "notes.csv").write_text(NOTES, encoding="utf-8")
    (folder / "log.toml").write_text('[log]\npictures = "walk"\n')
    route = folder / "Corner shop.route"
    taught = footwise("route", "teach", folder / "walk.mp4", "--out", route, "--notes", folder / "notes.csv")
    assert "1 turn and 2 notes" in taught.output
    outputs = "--jsonl", folder / "cues.jsonl", "--log", folder / "log", "--wav", folder / "cues.wav"
    ran = footwise("run", folder / "walk.mp4", "--route", route, "--config", folder / "log.toml", *outputs)
    (folder / "said.txt").write_text(ran.output, encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))


def test_a_run_gives_the_two_keys_and_speaks_each_note_early(folder):
    lines = [json.loads(line) for line in (folder / "cues.jsonl").read_text().splitlines()]
    assert (lines[0]["goal_deg"], lines[0]["route_s"]) == (None, None)
    assert (
        np.mean([line["route_s"] is not None and abs(line["route_s"] - line["t"]) < 1.5 for line in lines])
        > 0.85
    )
    records = list(find_walks(folder / "log")[0].records())
    said = {record.text: record.t_s for record in records if isinstance(record, Said)}
    assert said["Café on your left"] == pytest.approx(15, abs=1.5) and "You have arrived." in said
    assert (folder / "said.txt").read_text(encoding="utf-8").count("Kerb down, then [[flat]]") == 1
    step = [record for record in records if isinstance(record, Step)][100]
    assert (step.goal_deg, step.route_s) == pytest.approx(
        (lines[100]["goal_deg"], lines[100]["route_s"]), abs=0.06
    )


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_the_sound_track_speaks_a_note(folder):
    records = find_walks(folder / "log")[0].records()
    said_s = next(one.t_s for one in records if isinstance(one, Said) and "Kerb" in one.text)
    with wave.open(str(folder / "cues.wav")) as wav:
        left = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)[::2].astype(float)
    heard, phrase = (
        left[int(said_s * RATE_HZ) :][: 5 * RATE_HZ],
        speak("Kerb down,", SoundSettings())[:15000, 0],
    )
    match = correlate(heard, phrase, "valid")
    assert match.max() / np.linalg.norm(phrase) / np.linalg.norm(heard[match.argmax() :][: len(phrase)]) > 0.5


def test_replay_is_exact_given_the_route_and_asks_for_it_otherwise(footwise, folder):
    assert "give its file with --route" in footwise("replay", folder / "log").output
    replayed = footwise("replay", folder / "log", "--route", folder / "Corner shop.route", "--check")
    assert replayed.exit_code == 0 and "The same cues in all" in replayed.output


def test_a_log_with_pictures_teaches_the_same_route(footwise, folder, tmp_path):
    assert "1 turn" in footwise("route", "teach", folder / "log", "--out", tmp_path / "log.route").output


def test_a_folder_at_one_picture_a_second_teaches_the_corner_and_warns_of_a_dark_stretch(footwise, tmp_path):
    for second, moment in enumerate(town.guided()[1][:: round(FPS)]):
        picture = np.full_like(moment.picture, 90) if 3 <= second < 7 else moment.picture
        cv2.imwrite(str(tmp_path / f"{second}.png"), picture)
    command = "route", "teach", tmp_path, "--out", tmp_path / "out" / "slow.route"
    assert "Give --fps" in footwise(*command).output
    words = footwise(*command, "--fps", 1, "--hfov", 66).output
    side = "right" if town.town().bearing_deg(town.LENGTH_M) > 0 else "left"
    assert f" {side}, " in words and "Warning: from 0:02" in words and "could not be measured" in words


def test_inspect_lists_the_way_and_draws_a_private_picture(footwise, folder, tmp_path):
    words = footwise("route", "inspect", folder / "Corner shop.route", "--picture", tmp_path / "a.png").output
    assert words.index("Start") < words.index("Kerb down") < words.index("Turn") < words.index("Café")
    assert cv2.imread(str(tmp_path / "a.png")).std() > 20
    assert stat.S_IMODE((tmp_path / "a.png").stat().st_mode) == 0o600


def test_install_list_run_by_name_and_remove(footwise, folder, tmp_path):
    assert footwise("route", "install", folder / "Corner shop.route", "--name", "Bakery").exit_code == 0
    assert footwise("route", "list").output.startswith("Bakery: about 2")
    assert "You have arrived" in footwise("run", folder / "walk.mp4", "--route", "bakery").output
    assert footwise("route", "remove", "bakery").exit_code == 0
    assert not list((tmp_path / "state" / "routes").iterdir())
    assert "No route is installed as" in footwise("route", "remove", "bakery").output


def test_the_review_says_how_the_route_was_followed(footwise, folder, tmp_path):
    page = tmp_path / "review.html"
    footwise("evaluate", folder / "walk.mp4", "--route", folder / "Corner shop.route", "--html", page)
    html = page.read_text(encoding="utf-8")
    assert "Café on your left" in html and "You have arrived." in html and "Following Corner shop" in html


@pytest.mark.parametrize(
    "saved",
    [
        NOTES.replace("\n", "\r\n").encode("utf-8-sig"),
        "My route\n\nTime;Note\n6,0;Kerb down, then [[flat]]\n18;  Cafe\u0301 on your left \n;\n".encode(),
    ],
)
def test_notes_as_people_save_them_read_the_same(folder, tmp_path, saved):
    (tmp_path / "saved.csv").write_bytes(saved)
    assert read_notes(tmp_path / "saved.csv") == read_notes(folder / "notes.csv")


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ("time,words\n5,\n", "line 2: a note needs words"),
        ("time,words\nsoon,Gate\n", "line 2"),
        ("time,words\n5,Kerb down, then flat\n", "line 2"),
        ('time,words\n5,"Gate\n9,Door"\n', "close its quotes"),
        ("time,words\n500,Gate\n", "the film ends at"),
    ],
)
def test_bad_notes_are_named_and_nothing_is_written(footwise, folder, tmp_path, notes, cause):
    (tmp_path / "bad.csv").write_text(notes)
    options = "--out", tmp_path / "a.route", "--notes", tmp_path / "bad.csv"
    result = footwise("route", "teach", folder / "walk.mp4", *options)
    assert result.exit_code == 1 and cause in result.output and not (tmp_path / "a.route").exists()


def test_a_video_with_no_gaze_points_to_teaching_a_route(footwise, folder, tmp_path):
    (tmp_path / "walk.mp4").write_bytes((folder / "walk.mp4").read_bytes())
    result = footwise("train", tmp_path / "walk.mp4", "--out", tmp_path / "model.onnx")
    assert (
        result.exit_code == 1
        and len(result.output.splitlines()) == 1
        and "footwise route teach" in result.output
    )
