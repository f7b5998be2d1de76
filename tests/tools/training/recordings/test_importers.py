import gzip
import json

import cv2
import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.camera import Camera
from footwise.errors import DataError
from footwise_tools.common.movie import MovieWriter
from footwise_tools.training.recordings import lenses, mapped, pupil_cloud, stills
from footwise_tools.training.recordings.discovery import find_sources, gaze_on_plane, open_recording
from footwise_tools.training.recordings.manifest import ManifestEntry
from footwise_tools.training.recordings.recording import Gaze
from footwise_tools.training.recordings.video import Video
from footwise_tools.training.recordings.view import DeviceView, to_plane
from tests.tools.training.gaze.walker import START_NS, write_cloud_tables

LENS = Camera(160, 120, 150, 150, 79.5, 59.5)
FRAMES_S, SAMPLES_S = np.arange(20) / 20, np.arange(-9, 110) / 100 + 0.001


def pixels_at(t_s):
    return np.column_stack([30 + 100 * t_s, 20 + 10 * t_s])


SHARES = (pixels_at(SAMPLES_S) + 0.5) / (160, 120)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "film.mp4"
    with MovieWriter(path, 20) as movie:
        for frame, t_s in enumerate(FRAMES_S):
            movie.add(np.full((120, 160, 3), 20 + 10 * frame, np.uint8), t_s)
    return path


def write_core(folder, film):
    (folder / "world.mp4").symlink_to(film)
    np.save(folder / "world_timestamps.npy", FRAMES_S - 500)
    data = [
        {"timestamp": t - 500, "norm_pos": (x, 1 - y), "confidence": 0.9}
        for t, (x, y) in zip(SAMPLES_S, SHARES, strict=True)
    ]
    data.insert(60, {"timestamp": -499.5, "norm_pos": (0.9, 0.1), "confidence": 0.2})
    (folder / "gaze.pldata").write_bytes(
        b"".join(msgpack.packb(("gaze.2d.0.", msgpack.packb(datum))) for datum in data)
    )
    lens = {"camera_matrix": LENS.matrix().tolist(), "dist_coefs": [[0.0] * 5], "cam_type": "radial"}
    (folder / "world.intrinsics").write_bytes(msgpack.packb({"version": 1, "(160, 120)": lens}))
    return folder


def write_player(folder, film):
    export = write_core(folder, film) / "exports" / "000"
    export.mkdir(parents=True)
    rows = "".join(f"{t - 500},1,{x},{1 - y}\n" for t, (x, y) in zip(SAMPLES_S, SHARES, strict=True))
    (export / "gaze_positions.csv").write_text("gaze_timestamp,confidence,norm_pos_x,norm_pos_y\n" + rows)
    return export


def write_cloud(folder, film):
    (folder / "scene.mp4").symlink_to(film)
    write_cloud_tables(folder, LENS, FRAMES_S, SAMPLES_S, pixels_at(SAMPLES_S))
    return folder


def write_tobii(folder, film):
    (folder / "scenevideo.mp4").symlink_to(film)
    lines = [
        {"type": "gaze", "timestamp": t, "data": {"gaze2d": list(xy)}}
        for t, xy in zip(SAMPLES_S, SHARES, strict=True)
    ]
    lines.insert(60, {"type": "gaze", "timestamp": 0.5, "data": {}})
    (folder / "gazedata.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    lens = {"focal-length": [300, 300], "principal-point": [159.5, 119.5], "resolution": [320, 240]}
    lens |= {"radial-distortion": [0, 0, 0], "tangential-distortion": [0, 0]}
    (folder / "recording.g3").write_text(json.dumps({"scenecamera": {"camera-calibration": lens}}))
    return folder


def write_mapped(folder, film):
    (folder / "walk.mp4").symlink_to(film)
    rows = "".join(
        f"{t * 1000:.0f};{x:.2f};{119 - y:.2f}\n"
        for t, (x, y) in zip(SAMPLES_S, pixels_at(SAMPLES_S), strict=True)
    )
    (folder / "eyes.txt").write_text("My walk\n\nZeit;Gx;Gy\n" + rows.replace(".", ","))
    headings = "Recording,Table,Time column,X column,Y column,Origin,HFOV deg"
    (folder / "Manifest.csv").write_text(
        f"{headings}\nwalk.mp4,eyes.txt,zeit,gx,gy,Bottom-left,{LENS.hfov_deg}\n"
    )
    return folder


def write_unzipped_tobii(folder, film):
    zipped = write_tobii(folder, film) / "gazedata.gz"
    (folder / "gazedata").write_bytes(gzip.decompress(zipped.read_bytes()))
    zipped.unlink()
    return folder


def write_cloud_beside_the_phones_videos(folder, film):
    (write_cloud(folder, film) / "scene.mp4").rename(folder / "Neon Scene Camera v1 ps1.mp4")
    (folder / "Neon Sensor Module v1 ps1.mp4").touch()
    return folder


def write_export_beside_the_phones_times(folder, film):
    (write_cloud_beside_the_phones_videos(folder, film) / "world_timestamps.csv").unlink()
    (START_NS + (FRAMES_S * 1e9).astype("<i8")).tofile(folder / "Neon Scene Camera v1 ps1.time")
    return folder


def write_trimmed_export(folder, film):
    table = write_player(folder, film) / "gaze_positions.csv"
    table.write_text("\n".join(table.read_text().splitlines()[:40]))
    return folder


@pytest.mark.parametrize(
    "write",
    [
        write_core,
        write_player,
        write_trimmed_export,
        write_cloud,
        write_cloud_beside_the_phones_videos,
        write_export_beside_the_phones_times,
        write_tobii,
        write_unzipped_tobii,
        write_mapped,
    ],
)
def test_every_format_gives_the_same_gaze_and_lens(tmp_path, film, write):
    (source,) = find_sources([write(tmp_path, film)])
    recording, camera = open_recording(source.path, source.entries[0])
    np.testing.assert_allclose(recording.gaze.at(recording.videos[0].t_s), pixels_at(FRAMES_S), atol=0.2)
    np.testing.assert_allclose(camera.matrix(), LENS.matrix())
    assert not recording.marked


def test_a_whole_export_wins_over_the_recorded_gaze(tmp_path, film):
    write_player(tmp_path, film)
    assert open_recording(tmp_path, ManifestEntry())[0].notes == ("gaze is from export 1 of 1.",)


@pytest.mark.parametrize("write", [write_core, write_cloud, write_tobii, write_mapped])
def test_every_format_refuses_a_gaze_clock_that_goes_back(tmp_path, film, write, monkeypatch):
    monkeypatch.setitem(globals(), "SAMPLES_S", SAMPLES_S - 0.5 * (SAMPLES_S > 0.7))
    (source,) = find_sources([write(tmp_path, film)])
    with pytest.raises(DataError, match=r"gaze clock jumps back by 0\.5 s"):
        open_recording(source.path, source.entries[0])


def test_frames_with_stray_times_are_left_out_and_the_rest_keep_their_gaze(tmp_path, film):
    write_core(tmp_path, film)
    np.save(tmp_path / "world_timestamps.npy", np.where(np.isin(np.arange(20), (4, 9)), 0, FRAMES_S - 500))
    recording, _ = open_recording(tmp_path, ManifestEntry())
    (video,), kept = recording.videos, np.delete(np.arange(20), (4, 9))
    assert [picture.mean() for _, picture in video.pictures()] == pytest.approx(20 + 10 * kept, abs=3)
    np.testing.assert_allclose(recording.gaze.at(video.t_s), pixels_at(FRAMES_S[kept]), atol=0.2)
    assert "2 frames" in recording.notes[0]


def test_a_guessed_lens_is_announced_and_gives_way_to_hfov(tmp_path, film):
    (write_tobii(tmp_path, film) / "recording.g3").unlink()
    assert "no calibration" in open_recording(tmp_path, ManifestEntry())[0].notes[0]
    recording, camera = open_recording(tmp_path, ManifestEntry(assumed_hfov_deg=50))
    assert not recording.notes and camera.hfov_deg == pytest.approx(50)


@pytest.mark.parametrize(
    "lens",
    [Camera(1920, 1080, 1120, 1077, 968, 546, (0.1, -0.22, 0, 0, 0.09)), lenses.typical_pupil((1920, 1080))],
)
def test_a_lens_is_worked_out_from_3d_gaze(lens):
    plane = np.random.default_rng(0).normal(0, 0.15, (200, 2))
    found = lenses.from_rays((1920, 1080), np.insert(plane, 2, 1, axis=1) * 900, lens.to_pixels(plane))
    at_20_deg = lens.to_pixels([np.tan(np.radians(20)), 0])
    assert np.degrees(np.arctan(to_plane(found, at_20_deg)[0, 0])) == pytest.approx(20, abs=0.3)


def test_the_usual_neon_lens_is_near_a_real_one(real_data):
    _, real = open_recording(real_data / "eye-trackers" / "neon-native", ManifestEntry())
    offsets_px = np.array([(500.0, 0), (-300, 400)])
    real_deg, usual_deg = (
        np.degrees(np.arctan(to_plane(lens, offsets_px + np.array([lens.cx_px, lens.cy_px]))))
        for lens in (real, lenses.typical_pupil((1600, 1200)))
    )
    np.testing.assert_allclose(usual_deg, real_deg, atol=0.3)


def test_any_stretch_of_a_video_gives_its_own_frames(film):
    greys = {index: picture.mean() for index, picture in Video.open(film)[13:16].pictures()}
    assert greys == pytest.approx({0: 150, 1: 160, 2: 170}, abs=3)


def test_gaze_is_not_invented_across_a_blink():
    gaze = Gaze.of(SAMPLES_S, *pixels_at(SAMPLES_S).T, np.abs(SAMPLES_S - 0.5) > 0.09)
    assert np.flatnonzero(np.isnan(gaze.at(FRAMES_S)[:, 0])).tolist() == [9, 10, 11]


def test_the_manifest_labels_stretches_and_corrects_gaze(tmp_path, film):
    (tmp_path / "a").mkdir()
    write_cloud(tmp_path / "a", film)
    (tmp_path / "manifest.csv").write_text(
        "recording;participant;terrain;gait;start_s;end_s;gaze_up_deg;gaze_delay_s\n"
        "a;P1;Rocks ;Running;;0,5;2;0,05\na;P1;flat;;0,5;;;\n"
    )
    for given_path in (tmp_path, tmp_path / "a"):
        (source,) = find_sources([given_path])
        assert [(e.terrain, e.gait, e.start_s) for e in source.entries] == [
            ("rocks", "run", 0),
            ("flat", "walk", 0.5),
        ]
    recording, camera = open_recording(source.path, source.entries[0])
    found = np.degrees(np.arctan(gaze_on_plane(recording, recording.videos[0], camera, source.entries[0])))
    expected = np.degrees(np.arctan(LENS.to_plane(pixels_at(FRAMES_S - 0.05)))) - (0, 2)
    np.testing.assert_allclose(found, expected, atol=0.1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recording,terain\n.,flat", "'terain'; call it 'terrain'"),
        ("recording,gait\n.,hop", "line 2: gait is 'hop'"),
        ("recording\nelsewhere", "no recording 'elsewhere'"),
        ("recording,start_s,end_s\n.,5,2", "end_s is not after"),
        ("recording,start_s\n.,0\n.,5", "line 3: this overlaps"),
        ("recording,hfov_deg\n.,900", "from 20 to 160"),
    ],
)
def test_a_wrong_manifest_names_the_cause(tmp_path, film, text, cause):
    (write_cloud(tmp_path, film) / "manifest.csv").write_text(text)
    with pytest.raises(DataError, match=cause):
        find_sources([tmp_path])


@pytest.mark.parametrize(
    ("write", "name", "content", "cause"),
    [
        (
            write_cloud,
            "gaze.csv",
            "timestamp [ns],gaze x [px],gaze y [px]\n" + "1.7E+18,1,1\n" * 9,
            "have been rounded",
        ),
        (
            write_cloud,
            "gaze.csv",
            "timestamp [ns],gaze x [px],gaze y [px]\n1,1,1\n2,1,1",
            "no valid gaze during its video",
        ),
        (
            write_cloud,
            "world_timestamps.csv",
            "timestamp [ns]\n1\n2\n3",
            "times 3 frames, but scene.mp4 has 20",
        ),
        (write_cloud, "scene_camera.json", '{"camera_matrix": [[1, 2], [3]]}', "calibration"),
        (write_core, "gaze.pldata", "junk", "damaged"),
        (write_core, "world_timestamps.npy", "", "damaged"),
        (write_tobii, "gazedata.gz", "junk", "damaged"),
    ],
)
def test_a_damaged_recording_names_the_cause(tmp_path, film, write, name, content, cause):
    (write(tmp_path, film) / name).write_text(content)
    with pytest.raises(DataError, match=cause):
        open_recording(tmp_path, ManifestEntry())


def test_stills_are_found_however_the_table_names_them(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "007.JPG").touch()
    (tmp_path / "fixations.csv").write_text("Image,x,y\n7,5,6\nimages\\007.jpg,3,4\n8,9,9\n")
    (still,), notes = stills.read(tmp_path)
    assert still.pixels.tolist() == [[3, 4], [5, 6]]
    assert "1 of the table's pictures" in notes[0]


@given(st.floats(-0.4, 0.4), st.floats(-0.3, 0.3))
def test_a_spot_keeps_its_direction_through_a_wide_distorted_lens(x, y):
    wide = Camera(400, 300, 222, 222, 204, 153, (-0.37, 0.16, 0, 0, 0.03, 0.08, -0.08, 0.14))
    view, picture = (
        DeviceView.of(wide, Camera.from_hfov(160, 120, 65), np.array([x, y])),
        np.zeros((300, 400), np.uint8),
    )
    pixel = wide.to_pixels([x, y])
    cv2.circle(picture, (16 * pixel[0]).round().astype(int).tolist(), 80, 255, cv2.FILLED, cv2.LINE_AA, 4)
    seen = np.argwhere(view.resample(picture) > 127).mean(axis=0)[::-1]
    assert seen == pytest.approx(view.camera.to_pixels(to_plane(wide, pixel))[0], abs=0.6)
    assert view.camera.hfov_deg == pytest.approx(65)


def test_a_fisheye_calibration_projects_as_opencv_does():
    matrix, distortion = (
        np.array([[794.0, 0, 953], [0, 792, 572], [0, 0, 1]]),
        np.array([-0.136, -0.003, -0.002, 0.002]),
    )
    plane = np.random.default_rng(0).uniform(-0.9, 0.9, (50, 2))
    expected = cv2.fisheye.distortPoints(plane[None], matrix, distortion)[0]
    np.testing.assert_allclose(
        lenses.fisheye((1920, 1080), matrix, distortion).to_pixels(plane), expected, atol=0.2
    )


def test_real_gaze_lands_on_the_marker_that_pupil_player_drew(real_data):
    recording, _ = open_recording(real_data / "eye-trackers" / "pupil-player", ManifestEntry())
    gaze, misses_px = recording.gaze.at(recording.videos[0].t_s), []
    for index, picture in recording.videos[0].pictures():
        if (
            index % 4 == 0
            and (dots := cv2.inRange(picture[300:700, 300:800], (0, 0, 190), (130, 70, 255))).any()
        ):
            misses_px.append(np.linalg.norm(np.median(np.argwhere(dots), axis=0)[::-1] + 300 - gaze[index]))
    assert len(misses_px) > 10
    assert np.median(misses_px) < 2
    assert recording.marked


@pytest.mark.parametrize(
    ("name", "frames", "focal_px"), [("neon-native", 112, 890), ("tobii3-33d63c40", 126, 916)]
)
def test_real_recordings_open(real_data, name, frames, focal_px):
    recording, camera = open_recording(real_data / "eye-trackers" / name, ManifestEntry())
    assert np.isfinite(recording.gaze.at(recording.videos[0].t_s)[:, 0]).sum() == frames
    assert round(camera.fx_px) == focal_px


def test_real_tables_without_video_read(real_data):
    folder = real_data / "eye-trackers" / "no-video"
    cloud = pupil_cloud.read_gaze(folder / "invisible-cloud" / "gaze.csv")
    assert cloud.pixels[0].tolist() == [629.146, 647.936]
    assert not np.any(np.abs(cloud.t_s - 1685088815.6) < 0.15)  # its second blink
    layout = mapped.Layout(None, "Time", "B POR X [px]", "B POR Y [px]")
    smi = mapped.read_gaze(folder / "smi-begaze" / "dee-2-recording.txt", layout, (1280, 960))
    assert smi.pixels[0].tolist() == [599.75, 221.35]
    assert 1 / np.median(np.diff(smi.t_s)) == pytest.approx(60, abs=0.5)
    with pytest.raises(DataError, match="no scene video"):
        open_recording(folder / "invisible-cloud", ManifestEntry())
