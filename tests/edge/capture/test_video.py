import os
import shutil
from contextlib import nullcontext
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from footwise.capture.containers import is_cut_short
from footwise.capture.sources import open_source
from footwise.capture.video import VideoFile
from footwise.errors import SettingsError, SourceError
from footwise.settings.camera import CameraSettings, LensSettings
from tests.edge.capture.clips import rotate_clip, write_clip

FASTSTART = {"movflags": "faststart"}
KINDS = {
    "faststart.mp4": {"options": FASTSTART},
    "fragmented.mp4": {"options": {"movflags": "empty_moov", "frag_duration": "200000"}},
    "plain.mkv": {},
    "live.mkv": {"options": {"live": "1", "cluster_time_limit": "200"}},
    "plain.avi": {"codec": "mjpeg"},
    "plain.ts": {},
    "camcorder.m2ts": {},
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "walk.mp4", options=FASTSTART)


@pytest.fixture(params=["one thread", "several threads"])
def either_decoder(request, monkeypatch):
    if request.param == "several threads":
        monkeypatch.setattr("footwise.capture.video._THREADED_AREA_PX", 0)


def times(source, **options):
    with open_source(source, **options) as frames:
        return [frame.t_s for frame in frames]


def read_until_error(path):
    seen = []
    with pytest.raises(SourceError, match="cut short or damaged after"), VideoFile(path) as video:
        seen.extend(t_s for t_s, _ in video)
    return seen


def test_a_variable_rate_video_keeps_its_true_times_from_zero(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [500, 533, 566, 700, 733, 1400, 1433])
    assert times(path) == pytest.approx([0, 0.033, 0.066, 0.2, 0.233, 0.9, 0.933], abs=1e-3)


def test_fps_retimes_a_video(clip):
    assert times(clip, fps=10)[:3] == pytest.approx([0, 0.1, 0.2])


@pytest.mark.parametrize("fps", [10, 30, 60])
def test_a_raw_stream_is_timed_by_its_header(tmp_path, fps):
    def set_rate(stream):
        stream.codec_context.framerate, stream.codec_context.time_base = Fraction(fps), Fraction(1, fps)

    path = write_clip(tmp_path / "raw.h264", range(0, 1000, 100), prepare=set_rate)
    assert np.diff(times(path)) == pytest.approx([1 / fps] * 9)


def test_a_raw_stream_that_states_no_rate_asks_for_one(tmp_path):
    # One 128x96 frame of uncompressed grey, under the least header that H.264 allows.
    stream = bytes.fromhex("000000016742000af841a20000000168ce38800000000105888421a0")
    macroblocks = b"\x0d\x00".join([b"\x80" * 384] * 48)
    (tmp_path / "a.h264").write_bytes(stream + macroblocks + b"\x80")
    with pytest.raises(SourceError, match="give --fps"):
        times(tmp_path / "a.h264")
    assert times(tmp_path / "a.h264", fps=30) == [0]


def pq_code(light):
    power = (light * 203 / 10_000) ** (2610 / 16384)
    return ((3424 + 2413 * 32 * power) / (4096 + 2392 * 32 * power)) ** (2523 / 32)


def hlg_code(light):
    scene = (light * 203 / 1000) ** (1 / 1.2)
    high = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), high)


@pytest.mark.parametrize(("transfer", "encode"), [(16, pq_code), (18, hlg_code)])
def test_an_hdr_video_gives_the_pictures_of_the_plain_one(tmp_path, transfer, encode):
    colours = np.random.default_rng(0).integers(40, 195, (4, 6, 3))
    to_bt2020 = np.array([(0.6274, 0.3293, 0.0433), (0.0691, 0.9195, 0.0114), (0.0164, 0.0880, 0.8956)])
    red, green, blue = np.moveaxis(encode((colours / 255) ** 2.4 @ to_bt2020.T), 2, 0)
    luma = 0.2627 * red + 0.678 * green + 0.0593 * blue
    planes = (64 + 876 * luma, 512 + 896 * (blue - luma) / 1.8814, 512 + 896 * (red - luma) / 1.4746)
    frame = av.VideoFrame(96, 64, "yuv444p10le")
    for plane, values in zip(frame.planes, planes, strict=True):
        plane.update(np.kron(values, np.ones((16, 16))).round().astype("<u2").tobytes())
    with av.open(tmp_path / "hdr.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25, width=96, height=64, pix_fmt="yuv444p10le")
        for tagged in (frame, stream.codec_context):
            tagged.color_trc, tagged.color_primaries, tagged.colorspace = transfer, 9, 9
        container.mux(stream.encode(frame) + stream.encode())
    with VideoFile(tmp_path / "hdr.mkv") as video:
        ((_, picture),) = video
    assert np.abs(picture[8::16, 8::16, ::-1] - colours).max() <= 4


def test_joined_files_never_go_back_in_time(tmp_path):
    path = write_clip(tmp_path / "a.ts")
    path.write_bytes(path.read_bytes() * 2)
    assert np.diff(times(path)) == pytest.approx([0.04] * 79, abs=1e-3)


@pytest.mark.usefixtures("either_decoder")
@pytest.mark.parametrize(
    ("turn_deg", "shape", "corner"),
    [(90, (96, 64), (4, -4)), (180, (64, 96), (-4, -4)), (270, (96, 64), (-4, 4))],
)
def test_rotation_metadata_makes_the_picture_upright(clip, tmp_path, turn_deg, shape, corner):
    shutil.copy(clip, tmp_path / "a.mp4")
    with VideoFile(rotate_clip(tmp_path / "a.mp4", turn_deg)) as video:
        _, picture = next(iter(video))
    assert picture.shape[:2] == shape == (video.height_px, video.width_px)
    assert picture[corner].min() > 200


@pytest.mark.parametrize("turn_deg", [0, 90, 180, 270])
def test_a_mirror_tag_is_obeyed_at_every_turn(clip, tmp_path, turn_deg):
    path = rotate_clip(shutil.copy(clip, tmp_path / "a.mp4"), turn_deg, mirrors=True)
    with VideoFile(clip) as plain, VideoFile(path) as mirrored:
        expected = np.rot90(plain.first_picture(), -turn_deg // 90)[:, ::-1]
        assert np.array_equal(next(iter(mirrored))[1], expected)
        assert (mirrored.height_px, mirrored.width_px) == expected.shape[:2]


def test_cover_art_is_not_taken_for_the_film(clip, tmp_path):
    with av.open(clip) as film, av.open(tmp_path / "a.mp4", "w") as container:
        cover = container.add_stream("mjpeg", width=96, height=64, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        stream = container.add_stream_from_template(film.streams.video[0])
        container.mux(cover.encode(av.VideoFrame(96, 64, "yuvj420p")) + cover.encode())
        for packet in film.demux(video=0):
            packet.stream = stream
            container.mux([packet] * bool(packet.size))
    data = (tmp_path / "a.mp4").read_bytes()
    track, tags = data.rindex(b"trak") - 4, data.rindex(b"udta") - 4
    (tmp_path / "a.mp4").write_bytes(data[:track] + data[tags:] + data[track:tags])
    with av.open(tmp_path / "a.mp4") as container:
        assert container.streams.video[0].codec_context.name == "mjpeg"
    assert times(tmp_path / "a.mp4") == times(clip)


@pytest.mark.parametrize("transfer", [9, 10])
def test_a_log_transfer_tag_changes_nothing(clip, tmp_path, transfer):
    path = write_clip(
        tmp_path / "a.mp4", prepare=lambda video: setattr(video.codec_context, "color_trc", transfer)
    )
    with VideoFile(clip) as plain, VideoFile(path) as tagged:
        assert np.array_equal(tagged.first_picture(), plain.first_picture())


@pytest.mark.parametrize(
    ("filmed_fps", "named"), [("100.0", "slow motion"), ("2", "time-lapse"), ("30", None), ("x", None)]
)
def test_slow_motion_is_named_until_its_rate_is_given(tmp_path, filmed_fps, named):
    def tag(video):
        video.container.metadata["com.android.capture.fps"] = filmed_fps

    path = write_clip(tmp_path / "a.mp4", options={"movflags": "use_metadata_tags"}, prepare=tag)
    with (
        pytest.raises(SourceError, match=f"{named}.*--fps {float(filmed_fps):g}") if named else nullcontext()
    ):
        assert len(times(path)) == 40
    assert times(path, fps=100)[1] == 0.01


def test_a_change_of_shape_is_named_and_a_change_of_size_is_none(tmp_path):
    def part(width_px, height_px):
        def resize(video):
            video.codec_context.width, video.codec_context.height = width_px, height_px

        return write_clip(tmp_path / "part.ts", prepare=resize).read_bytes()

    (tmp_path / "a.ts").write_bytes(part(96, 64) + part(192, 128) + part(64, 96))
    with pytest.raises(SourceError, match=r"changes shape at 3\.2 s, from 96x64 to 64x96"):
        times(tmp_path / "a.ts")


def test_the_default_view_is_65_degrees_across_the_long_side(clip, tmp_path):
    shutil.copy(clip, tmp_path / "a.mp4")
    with open_source(clip) as landscape, open_source(rotate_clip(tmp_path / "a.mp4", 90)) as portrait:
        assert landscape.camera.hfov_deg == pytest.approx(65) == portrait.camera.vfov_deg
        assert next(iter(portrait)).picture.shape == (336, 224, 3)


def test_oblong_pixels_give_the_shape_that_a_player_shows(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(4, 3)

    with open_source(write_clip(tmp_path / "a.mp4", prepare=stretch)) as source:
        assert source.camera.width_px / source.camera.height_px == pytest.approx(2, abs=0.1)


def test_a_measured_lens_is_scaled_and_one_of_another_shape_is_refused(clip):
    lens = LensSettings(960, 640, 480, 480, 479.5, 319.5, (0.1, 0, 0, 0))
    with open_source(clip, CameraSettings(lens=lens)) as source:
        assert (source.camera.hfov_deg, source.camera.distortion) == (pytest.approx(90), lens.distortion)
    with pytest.raises(SettingsError, match="another shape"):
        open_source(clip, CameraSettings(lens=LensSettings(640, 640, 480, 480, 320, 320)))


@pytest.mark.usefixtures("either_decoder")
@pytest.mark.parametrize("name", KINDS)
def test_a_whole_video_ends_quietly_and_a_cut_one_yields_its_start_then_raises(tmp_path, name, capfd):
    path = write_clip(tmp_path / name, **KINDS[name])
    whole = times(path)
    assert whole == pytest.approx(np.arange(40) * 0.04)
    os.truncate(path, path.stat().st_size * 7 // 10 | 1)
    seen = read_until_error(path)
    assert 15 < len(seen) < 40 and seen[:15] == whole[:15]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_sound_track_that_outlasts_the_pictures_is_no_damage(tmp_path, name):
    assert len(times(write_clip(tmp_path / name, sound_s=6))) == 40


def test_a_trimmed_video_is_no_damage(tmp_path):
    assert len(times(write_clip(tmp_path / "a.mp4", range(-800, 800, 40)))) == 20


def test_data_that_a_phone_appends_is_no_damage(clip, tmp_path):
    (tmp_path / "a.mp4").write_bytes(clip.read_bytes() + b"maker's own trailer")
    assert len(times(tmp_path / "a.mp4")) == 40


@pytest.mark.usefixtures("either_decoder")
@pytest.mark.parametrize("end", [0.6, 1.0])
def test_a_stretch_of_zeros_is_reported_after_the_frames_that_survive(clip, tmp_path, end):
    data = np.fromfile(clip, np.uint8)
    data[len(data) // 2 : int(len(data) * end)] = 0
    data.tofile(tmp_path / "a.mp4")
    assert 10 < len(read_until_error(tmp_path / "a.mp4")) < 40


def test_a_video_cut_before_its_index_says_so(tmp_path):
    path = write_clip(tmp_path / "a.mp4")
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(SourceError, match="cut short, and no frame"):
        times(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("missing.mp4", None, "does not exist"),
        ("empty.mp4", b"", "is empty"),
        ("noise.mp4", bytes(range(256)) * 20, "not a video"),
        ("notes.txt", b"FFmpeg would draw these words.\n" * 200, "not a video"),
        ("list.ffconcat", b"ffconcat version 1.0\nfile walk.mp4\n", "not a video"),
        (
            "list.m3u8",
            b"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nwalk.mp4\n#EXT-X-ENDLIST\n",
            "not a video",
        ),
        ("frame%03d.png", None, "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_video_gets_one_line_and_no_chatter(clip, name, content, cause, capfd):
    if content is not None:
        clip.with_name(name).write_bytes(content)
    with pytest.raises(SourceError, match=cause):
        times(clip.with_name(name))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["100%d walk.mp4", "pipe:0", "ścieżka #1?.MP4", "usb", "caf\udce9.mp4"])
def test_any_name_is_just_a_file(clip, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, name)
    assert len(times(name)) == 40


def test_an_address_is_refused_unopened(clip):
    with pytest.raises(SourceError, match="never uses the network"):
        open_source(clip.as_uri())


def test_a_video_past_the_size_limit_is_refused(tmp_path):
    (tmp_path / "a.y4m").write_bytes(b"YUV4MPEG2 W10000 H8000 F30:1 C420\nFRAME\n")
    with pytest.raises(SourceError, match="10000x8000 pixels, past the limit"):
        open_source(tmp_path / "a.y4m")


@given(st.sampled_from([b"\0\0\0\x08ftyp", b"RIFF\4\0\0\0AVI ", b"\x1a\x45\xdf\xa3"]), st.binary(max_size=60))
def test_the_container_check_answers_for_any_bytes(tmp_path_factory, magic, rest):
    path = tmp_path_factory.getbasetemp() / "bytes.bin"
    path.write_bytes(magic + rest)
    assert is_cut_short(path) in (True, False)


def test_every_real_video_is_whole(real_data):
    paths = list(real_data.rglob("*.mp4"))
    assert paths and not any(map(is_cut_short, paths))


def test_a_title_that_is_not_utf8_does_not_keep_a_video_from_opening(tmp_path):
    path = write_clip(tmp_path / "walk.mkv", prepare=lambda video: video.metadata.update(title="Strasse"))
    path.write_bytes(path.read_bytes().replace(b"Strasse", b"Stra\xdfe "))
    with VideoFile(path) as video:
        assert len(list(video)) == 40
