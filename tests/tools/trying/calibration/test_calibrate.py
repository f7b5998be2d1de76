import cv2
import numpy as np
import pytest

from footwise.camera import Camera
from footwise.capture.lens import camera_for
from footwise.capture.video import VideoFile
from footwise.errors import DataError
from footwise.settings import load_settings
from footwise_tools.trying.calibration.fit import fit_lens
from footwise_tools.trying.calibration.store import store_lens
from footwise_tools.trying.calibration.views import BoardView, distinct_views
from tests.edge.capture.clips import plug_in_webcam

LENS = Camera(640, 480, 520, 520, 326, 235, (-0.2, 0.06, 0, 0, 0))
SQUARE_PX = 40
CORNERS = np.array([(x, y, 0) for y in range(6) for x in range(9)], np.float32)
PIXELS = np.indices((480, 640))[::-1].reshape(2, -1).T


def board_poses(count=12, tilt_deg=28, spread=1.0):
    """Each maps a place on the board, in squares, to the plane z = 1."""
    for angle in np.linspace(0, 2 * np.pi, count, endpoint=False) + 0.3:
        turn = cv2.Rodrigues(np.radians(tilt_deg) * np.array([np.cos(2 * angle), np.sin(2 * angle), 0.2]))[0]
        centre = np.array([6.5 * spread * np.cos(angle), 4.6 * spread * np.sin(angle), 21])
        yield np.column_stack([turn[:, 0], turn[:, 1], centre - turn @ (4, 2.5, 0)])


def views(noise_px=0.1, **poses):
    noise = np.random.default_rng(0)
    planes = (cv2.perspectiveTransform(CORNERS[None, :, :2], pose)[0] for pose in board_poses(**poses))
    return [
        BoardView(CORNERS, np.float32(LENS.to_pixels(p) + noise.normal(0, noise_px, p.shape))) for p in planes
    ]


@pytest.fixture(scope="module")
def board_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("board") / "board.avi"
    squares = np.indices((7, 10)).sum(axis=0) % 2 * 200 + 30
    board = cv2.GaussianBlur(np.kron(squares, np.ones((SQUARE_PX, SQUARE_PX))).astype(np.uint8), (0, 0), 1)
    plane = LENS.to_plane(PIXELS).reshape(480, 640, 2)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 5, (640, 480), False)
    for pose in board_poses():
        places = np.float32((cv2.perspectiveTransform(plane, np.linalg.inv(pose)) + 1) * SQUARE_PX - 0.5)
        writer.write(cv2.remap(board, places, None, cv2.INTER_LINEAR, borderValue=230))
    writer.release()
    return path


def test_a_checkerboard_video_gives_the_true_lens_as_settings(footwise, board_video, tmp_path):
    result = footwise("calibrate", board_video, "--out", tmp_path / "lens.toml")
    assert result.exit_code == 0, result.output
    camera = camera_for(640, 480, load_settings(tmp_path / "lens.toml").camera)
    assert (camera.fx_px, camera.fy_px) == pytest.approx((520, 520), rel=0.005)
    assert abs(camera.to_plane(PIXELS[::97]) - LENS.to_plane(PIXELS[::97])).max() < np.radians(0.4)


@pytest.mark.realtime
def test_a_live_camera_is_measured_upright_and_its_old_lens_is_ignored(
    footwise, board_video, tmp_path, monkeypatch
):
    with VideoFile(board_video) as video:
        plug_in_webcam(monkeypatch, [picture for _, picture in video], stamp_interval_s=0.25)
    path = tmp_path / "settings.toml"
    path.write_text('[camera]\nsource = "usb"\nrotation_deg = 90\n')
    store_lens(LENS, path)
    assert footwise("calibrate", "--seconds", 5, "--out", path).exit_code == 0
    camera = camera_for(480, 640, load_settings(path).camera)
    assert (camera.fx_px, camera.cx_px, camera.cy_px) == pytest.approx((520, 479 - 235, 326), abs=4)


@pytest.mark.parametrize(
    "camera_table",
    [
        "[camera]\nrotation_deg = 180\nhfov_deg = 70\n",
        "[camera]\r\nrotation_deg = 180\r\n[camera.lens]\r\nwidth_px = 64\r\nheight_px = 64\r\n"
        "fx_px = 9\r\nfy_px = 9\r\ncx_px = 9\r\ncy_px = 9\r\n",
        "camera.rotation_deg = 180\n",
        "camera = {rotation_deg = 180}\n",
    ],
)
def test_the_rest_of_a_settings_file_survives(tmp_path, camera_table):
    path = tmp_path / "settings.toml"
    path.write_text(f"{camera_table}\n[wearer]\ncamera_height_m = 1.4  # Measured in shoes\n", "utf-8-sig")
    store_lens(LENS, path)
    settings = load_settings(path)
    assert camera_for(640, 480, settings.camera) == LENS
    assert (settings.camera.rotation_deg, settings.wearer.camera_height_m) == (180, 1.4)
    assert "# Measured in shoes" in path.read_text()


def test_a_file_that_is_not_settings_is_never_overwritten(footwise, board_video):
    before = board_video.read_bytes()
    assert footwise("calibrate", board_video, "--out", board_video).exit_code == 1
    assert board_video.read_bytes() == before


def test_pictures_without_a_board_get_one_line_and_no_file(footwise, tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((48, 64), 128, np.uint8))
    result = footwise("calibrate", tmp_path, "--out", tmp_path / "lens.toml")
    assert result.exit_code == 1 and result.output.count("\n") == 1 and "seen in 0" in result.output
    assert not (tmp_path / "lens.toml").exists()


def test_a_miscounted_view_is_left_out():
    good = views()
    bad = BoardView(CORNERS, good[0].pixels + np.float32(CORNERS[:, :1] > 6) * 12)
    fit = fit_lens([*good, bad], (640, 480))
    assert fit.view_count == 12 and fit.camera.fx_px == pytest.approx(520, rel=0.01)


@pytest.mark.parametrize(
    ("flaw", "remedy"),
    [
        ({"tilt_deg": 0}, "tilt it"),
        ({"spread": 0.1}, "corners"),
        ({"noise_px": 2}, "flat"),
        ({"count": 5}, "8 are"),
    ],
)
def test_views_that_cannot_fix_the_lens_are_refused_with_their_remedy(flaw, remedy):
    with pytest.raises(DataError, match=remedy):
        fit_lens(views(**flaw), (640, 480))


@pytest.mark.parametrize(
    ("squares", "dictionary", "legacy"),
    [
        ((9, 7), cv2.aruco.DICT_4X4_50, False),
        ((10, 6), cv2.aruco.DICT_5X5_100, True),
        ((8, 6), cv2.aruco.DICT_4X4_50, False),
    ],
)
def test_a_charuco_board_of_any_layout_gives_the_true_lens(squares, dictionary, legacy):
    board = cv2.aruco.CharucoBoard(squares, 1, 0.75, cv2.aruco.getPredefinedDictionary(dictionary))
    board.setLegacyPattern(legacy)
    drawn = cv2.GaussianBlur(board.generateImage([SQUARE_PX * count for count in squares]), (0, 0), 0.7)
    plane = LENS.to_plane(PIXELS).reshape(480, 640, 2)
    places = [
        np.float32(
            (cv2.perspectiveTransform(plane, np.linalg.inv(pose * (1.2, 1.2, 1))) + 1) * SQUARE_PX - 0.5
        )
        for pose in board_poses(count=9)
    ]
    pictures = [cv2.remap(drawn, place, None, cv2.INTER_LINEAR, borderValue=255) for place in places]
    assert fit_lens(distinct_views(pictures), (640, 480)).camera.fx_px == pytest.approx(520, rel=0.01)
