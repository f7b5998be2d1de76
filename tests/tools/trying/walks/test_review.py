"""The review of a video that has no table."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from footwise import open_source
from footwise.cues import Cue, CueKind, Reason
from footwise.pose import Pose
from footwise.records import SceneClass
from footwise_tools.common.pages import pictures
from footwise_tools.logs.moves import NextMove, Track, moves_after, moves_at
from footwise_tools.trying.walks import quick_survey
from footwise_tools.trying.walks.clips import Clip
from footwise_tools.trying.walks.review import Pictures, Reviewer
from tests.edge.fieldlog import made_up
from tests.tools.browser import audit, check_for_low_vision, opened
from tests.tools.trying.walks import street


@pytest.fixture(scope="module")
def review(footwise, tmp_path_factory):
    """A walk with a finger over the lens for its last second."""
    folder = tmp_path_factory.mktemp("phone")
    frames = [(t_s, picture * (t_s < 8)) for t_s, picture in street.frames(9)]
    street.film(folder / "walk.mp4", frames)
    result = footwise("evaluate", folder, "--html", folder / "review.html")
    assert result.exit_code == 0, result.output
    return result.stdout, folder / "review.html"


def test_the_page_opens_with_the_sentences_that_were_printed_and_lists_the_doubt(review):
    text, path = review
    assert text.startswith("The video lasts 9.0 s.\n")
    assert "The filmer walked straight on for" in text
    assert path.stat().st_mode & 0o777 == 0o600
    with opened(path, width_px=320) as page:
        assert page.locator("main > ul li").all_inner_texts() == text.splitlines()
        doubt = page.locator(".events .unsure").last
        assert "too dark" in doubt.inner_text()
        assert doubt.locator("img").count() == 1
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.locator(".events > li:target").count() == 1
        page.locator("summary").press("Enter")
        assert page.get_by_role("table", name="Timeline").is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 320
        assert audit(page) == []


@pytest.mark.parametrize("size_px", [(1280, 720), (360, 640)])
def test_the_first_screen_names_the_video_and_holds_a_verdict_a_picture_and_where_to_look(review, size_px):
    with opened(review[1]) as page:
        page.set_viewport_size(dict(zip(("width", "height"), size_px, strict=True)))
        assert page.inner_text(".subject") == "walk.mp4" and "of doubt" in page.inner_text(".opening nav")
        for selector in ".subject", ".verdict", ".opening img", ".opening nav a":
            box = page.locator(selector).first.bounding_box()
            assert box["y"] + box["height"] <= size_px[1], selector


def test_the_review_suits_low_vision(review):
    check_for_low_vision(review[1])


def test_the_filmers_lanes_are_drawn_when_they_halted_and_turned_and_not_before():
    t_s = np.arange(0, 20, 0.1)
    corners = np.array([(0, 0, 0), (5, 0, 6), (8, 0, 6), (14, 0, 13), (20, 7, 13)], float)
    track = Track(corners[:, 0], np.column_stack([corners[:, 1], 0 * corners[:, 1], corners[:, 2]]))
    moves = moves_at([track], t_s)
    assert t_s[moves == NextMove.HALTED][[0, -1]] == pytest.approx((5, 8), abs=0.2)
    assert t_s[moves == NextMove.RIGHT].mean() == pytest.approx(14, abs=0.1)


def test_pieces_of_the_survey_join_into_one_track_whichever_way_the_camera_looks(monkeypatch):
    monkeypatch.setattr(quick_survey, "_PIECE_FRAMES", 17)
    survey = quick_survey.QuickSurvey(street.CAMERA, street.HEIGHT_M)
    for t_s in np.arange(0, 9.7, 0.2).tolist():
        pose = Pose(0.4 * max(t_s - 7, 0), 1.4 * t_s, street.HEIGHT_M, 4 * t_s - 20, street.PITCH_DEG)
        survey.add(t_s, street.picture_at(pose))
    (track,) = survey.finish()
    assert moves_after([track], np.array([2.5, 4.5, 6.9])).tolist() == [NextMove.STRAIGHT] * 2 + [
        NextMove.RIGHT
    ]
    assert np.linalg.norm(track.positions_m[35]) == pytest.approx(1.4 * 7, rel=0.15)


def reviewed(cue_at, most, speed_at=lambda t_s: 1.2):
    """30 s of plain pictures, each as bright as its time."""
    reviewer = Reviewer(Clip(None), made_up.CAMERA, 1.6, Pictures(most, blurs=False))
    for t_s in (np.arange(300) / 10).tolist():
        result = made_up.result_at(t_s)
        motion = replace(result.motion, speed_mps=speed_at(t_s))
        result = replace(result, cue=cue_at(t_s), motion=motion, scene=None, steer_deg=None)
        reviewer.add(np.full_like(made_up.PICTURE, round(8 * t_s)), result, made_up.CAMERA)
    return reviewer.finish()


def test_with_too_many_events_the_stops_keep_their_pictures():
    review = reviewed(lambda t_s: made_up.result_at(t_s).cue, most=4)
    pictured = [(event.kind, event.t_s) for event, _ in review.followed if event.picture_s in review.jpegs]
    assert pictured == [("unsure", 5), ("stop", 8), ("stop", 18), ("stop", 28)]
    assert review.lacks_pictures
    assert review.followed[0][1].is_own_measure


def test_a_halt_is_shown_from_when_its_cause_was_in_view():
    review = reviewed(lambda t_s: Cue(CueKind.NONE, t_s), 9, speed_at=lambda t_s: 1.2 * (t_s < 20))
    (jpeg,) = review.jpegs.values()
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), 0).mean() / 8 == pytest.approx(18, abs=0.3)


def test_a_frozen_picture_is_a_fault_and_no_halt():
    def cue_at(t_s):
        return Cue(CueKind.NONE if t_s < 20.3 else CueKind.FAULT, t_s)

    review = reviewed(cue_at, 9, speed_at=lambda t_s: 1.2 * (t_s < 20))
    assert [event.kind for event, _ in review.followed] == ["fault"]


def test_only_what_lies_near_a_person_is_blurred_unless_asked_otherwise(monkeypatch):
    classes = np.zeros((len(SceneClass), 40, 56), np.float32)
    classes[SceneClass.PERSON, 12:30, 10:14] = 0.3
    scene = replace(made_up.result_at(0).scene, classes=classes)
    monkeypatch.setattr(pictures, "read_still", lambda *_: scene)
    squares = np.random.default_rng(0).integers(0, 2, (40, 56, 1), np.uint8).repeat(3, axis=2) * 255
    picture = cv2.resize(squares, (448, 320), interpolation=cv2.INTER_NEAREST)
    result = replace(
        made_up.result_at(0), scene=None, steer_deg=None, cue=Cue(CueKind.STOP, 0, reason=Reason.PERSON)
    )

    def contrasts(blurs):
        shown = cv2.imdecode(
            np.frombuffer(Pictures(1, blurs).finished(picture, result, made_up.CAMERA), np.uint8), 0
        )
        return shown[80:240, 80:112].std(), shown[:, 200:].std()  # with a head that the outline left out

    assert contrasts(blurs=True)[0] < 40
    assert min(contrasts(blurs=True)[1], *contrasts(blurs=False)) > 110


def test_a_real_crowd_is_blurred_and_most_of_the_paving_is_not(real_data):
    with open_source(real_data / "streets/learn/night-shopping-street-crowd.mp4") as source:
        picture = pictures.page_sized(next(source.pictures())[1])
    changed = (pictures.with_people_blurred(picture) != picture).any(axis=2)
    assert changed[110:150, 140:340].mean() > 0.8
    assert changed[-20:].mean() < 0.5
