"""The speed and memory of `footwise train` on long recordings: python -m tests.measure.long_recordings

Each is a simulated walk of 6 s, repeated without encoding it again, with gaze at 200 Hz.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import psutil

from footwise.camera import Camera
from footwise_tools.movie import MovieWriter
from tests.tools.gaze import walker

LOOP_S = 6
CASES = ((1280, 960, 24, 2), (320, 240, 3, 10), (320, 240, 3, 100))  # width, height, frames a second, minutes


def write_recording(folder, width_px, height_px, fps, minutes):
    walk, camera, loops = (
        walker.Walk(1, LOOP_S, fps),
        Camera.from_hfov(width_px, height_px, 60),
        minutes * 60 // LOOP_S,
    )
    loop, noise = (
        folder.parent / "loop.mp4",
        np.random.default_rng(0).integers(0, 6, (height_px + 64, width_px, 3), np.uint8),
    )
    with MovieWriter(loop, fps) as movie:
        for index, (t_s, picture) in enumerate(walk.pictures(camera)):
            grain = noise[index * 7 % 64 :][:height_px]  # so that it decodes no faster than a camera's video
            movie.add(np.minimum(picture, 250) + grain, t_s)
    frame_t_s, gaze_t_s = np.arange(loops * LOOP_S * fps) / fps, np.arange(minutes * 60 * 200) / 200
    pixels = walk.gaze("orange", camera)[np.round(gaze_t_s * fps).astype(int) % (LOOP_S * fps)]
    walker.write_cloud_tables(folder, camera, frame_t_s, gaze_t_s, pixels)
    with av.open(str(folder / "scene.mp4"), "w") as long:
        for repeat in range(loops):
            with av.open(str(loop)) as short:
                source = short.streams.video[0]
                stream = long.streams[0] if repeat else long.add_stream_from_template(source)
                shift = round(repeat * LOOP_S / source.time_base)
                for packet in filter(lambda packet: packet.size, short.demux(source)):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    long.mux(packet)


def train(folder):
    """CPU seconds of the main process and of the workers, wall seconds, and their peak memory in MB."""
    command = [
        Path(sys.executable).with_name("footwise"),
        "train",
        folder / "walk",
        "--out",
        folder / "m.onnx",
    ]
    began_s, peak, cpu_s = time.monotonic(), 0, {}
    process = psutil.Popen([*command, "--jobs", "2", "--cache", folder], stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            cpu_s |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.2)
    assert process.returncode == 0
    return cpu_s.pop(process.pid), sum(cpu_s.values()), time.monotonic() - began_s, peak / 1e6


if __name__ == "__main__":
    for case in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            write_recording(Path(scratch, "walk"), *case)
            main_s, workers_s, wall_s, peak_mb = train(Path(scratch))
        print(
            "{}x{} at {} fps for {} minutes:".format(*case),
            f"CPU {main_s:.0f} s in the main process and {workers_s:.0f} s in the two workers,",
            f"so {60 * case[3] / (main_s + workers_s / 2):.1f} times real time on two free cores;",
            f"wall {wall_s:.0f} s; peak {peak_mb:.0f} MB",
            flush=True,
        )
