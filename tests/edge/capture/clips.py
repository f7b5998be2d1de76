"""Small videos written by FFmpeg's own muxers."""

import itertools
import time
from fractions import Fraction

import av
import numpy as np

from footwise.capture import usb


def marked_picture(index=0, size=(96, 64)):
    """Noise, so that frames take room, with a white square at the top left."""
    picture = np.random.default_rng(index).integers(0, 120, (size[1], size[0], 3), np.uint8)
    picture[:16, :16] = 255
    return picture


def write_clip(
    path,
    times_ms=range(0, 1600, 40),
    codec="libx264",
    options=None,
    sound_s=0,
    prepare=None,
    picture_at=marked_picture,
):
    with av.open(f"file:{path}", "w", options=options or {}) as container:
        video = container.add_stream(
            codec, rate=25, options={"preset": "veryfast"} if codec == "libx264" else {}
        )
        encoder = video.codec_context
        encoder.width, encoder.height, encoder.thread_count = 96, 64, 1
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        encoder.time_base = Fraction(1, 25 if path.suffix in (".avi", ".h264") else 1000)
        if prepare:
            prepare(video)
        sound = container.add_stream("aac", rate=8000, layout="mono") if sound_s else None
        for index, time_ms in enumerate(times_ms):
            frame = av.VideoFrame.from_ndarray(picture_at(index), format="bgr24")
            frame.pts, frame.time_base = time_ms, Fraction(1, 1000)
            container.mux(video.encode(frame))
        container.mux(video.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), "f"), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(sound.encode(silence) + sound.encode())
    return path


def rotate_clip(path, clockwise_deg, mirrors=False):
    """Set the track's display matrix, as a phone does. It mirrors left and right after the turn."""
    data = bytearray(path.read_bytes())
    cos, sin = round(np.cos(np.radians(clockwise_deg))), round(np.sin(np.radians(clockwise_deg)))
    start, across = data.index(b"tkhd") + 44, -1 if mirrors else 1
    data[start : start + 20] = (
        (np.array([across * cos, sin, 0, -across * sin, cos]) << 16).astype(">i4").tobytes()
    )
    path.write_bytes(data)
    return path


def plug_in_webcam(monkeypatch, pictures, stamp_interval_s=1 / 30):
    """A USB camera that shows these pictures round and round, quicker than their stamps say."""

    class Webcam:
        name = "USB camera"

        def __init__(self, *_):
            self.shown = enumerate(itertools.cycle(pictures))
            self.lens = self.close = lambda: None

        def grab(self, timeout_s):
            time.sleep(0.015)
            index, self.grabbed = next(self.shown)
            return index * stamp_interval_s

        def picture(self, copy):
            return copy(self.grabbed)

    monkeypatch.setattr(usb, "UsbCamera", Webcam)
