"""What logging costs, whether it replays, and how the report scales.

Usage: python tools/benchmarks/field_logs.py VIDEO [--hours 1 --hours 10] [--pictures walk]
"""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click
import msgspec

from footwise import Camera, Core, Frame, Settings, load_model, open_source
from footwise.device.processes.supervisor import CHORES_S
from footwise.fieldlog.entry import decode_entry, encode_entry
from footwise.fieldlog.journal import Item
from footwise.fieldlog.packer import Packer
from footwise.fieldlog.recorder import Recorder
from footwise.fieldlog.schema import Bookmark, Health, Timing
from footwise.fieldlog.writer import SEGMENT_S, WalkWriter

FPS = 30
MARK_EVERY_S = 300


def warm_clock_s() -> float:
    """After a sleep or the core, a first reading of the clock costs a fifth as much as all the logging."""
    time.thread_time()
    return time.thread_time()


def log_at_walking_pace(frames: list[Frame], camera: Camera, settings: Settings, folder: Path) -> list[bytes]:
    """Paced, so that the writer syncs as often, and finds the caches as cold, as on the wearable."""
    model = load_model()
    core, packer = Core(camera, settings, model), Packer(camera, settings, model.name, model.sha256)
    recorder, entries = Recorder(settings, folder), []
    core_s = beside_s = 0.0
    start_s, others_s = time.monotonic(), time.process_time() - time.thread_time()
    for index, frame in enumerate(frames):
        time.sleep(max(start_s + index / FPS - time.monotonic(), 0))
        began_s = warm_clock_s()
        prepared = packer.prepare(frame)
        stepping_s = time.thread_time()
        result = core.step(prepared)
        stepped_s = warm_clock_s()
        entries.append(packer.pack(result, time.monotonic() - start_s - index / FPS))
        recorder.add_entry(entries[-1])
        if index % round(CHORES_S * FPS) == 0:
            recorder.poll(frame.t_s)
        if index % FPS == 0:
            recorder.add(Timing(frame.t_s, "sound", 20.0))
            recorder.add(Health(frame.t_s, 80.0, 55.0, False, False))
        beside_s += time.thread_time() - stepped_s + stepping_s - began_s
        core_s += stepped_s - stepping_s
    recorder.close()
    writer_s = time.process_time() - time.thread_time() - others_s
    core_ms, beside_ms, writer_ms = (1000 * spent_s / len(frames) for spent_s in (core_s, beside_s, writer_s))
    print(
        f"CPU a frame: core {core_ms:.2f} ms, packing {beside_ms:.3f} ms, writer {writer_ms:.3f} ms. "
        f"Logging is {(beside_s + writer_s) / (core_s + beside_s + writer_s):.1%} of the loop."
    )
    return entries


def repeat_for_hours(entries: list[bytes], hours: float, settings: Settings, folder: Path) -> None:
    """A chunk is shorter than the clip, so repeating the clip does not help the compression."""
    writer = WalkWriter(folder, settings, None, None)
    numbered = enumerate(itertools.cycle(map(decode_entry, entries)))
    for second in range(round(hours * 3600)):
        items: list[Item] = [Health(second, 100 - second / 400, 55.0), Timing(second, "sound", 20.0)]
        for index, entry in itertools.islice(numbered, FPS):
            entry.index, entry.t_s = index, index / FPS
            if entry.maps:
                entry.maps.t_s = index / FPS
            items.append(encode_entry(entry))
        if second % MARK_EVERY_S == MARK_EVERY_S // 2:
            items.append(Bookmark(second))
        writer.write(items, sync=False)
    writer.close()


def footwise(*arguments: str | Path) -> tuple[str, float]:
    """The command's output and its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    program = Path(sys.executable).with_name("footwise")
    output = subprocess.run([program, *arguments], check=True, capture_output=True, text=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


@click.command()
@click.argument("video", type=click.Path(exists=True, path_type=Path))
@click.option("--hours", type=float, multiple=True, help="Also time the report of a log this long.")
@click.option("--pictures", type=click.Choice(["none", "marks", "walk"]), default="none")
def main(video: Path, hours: tuple[float, ...], pictures: str) -> None:
    settings = msgspec.convert({"log": {"pictures": pictures}}, Settings)
    with open_source(video) as source:
        # A whole segment, so that opening and closing one weigh what they do on a walk.
        clip = itertools.islice(itertools.cycle(source), round(SEGMENT_S * FPS))
        frames = [Frame(frame.picture, index / FPS) for index, frame in enumerate(clip)]
        camera = source.camera
    with tempfile.TemporaryDirectory() as scratch:
        entries = log_at_walking_pace(frames, camera, settings, Path(scratch, "paced"))
        size_mb = sum(path.stat().st_size for path in Path(scratch).rglob("*.mcap")) / 1e6
        print(f"Size: {size_mb * 3600 * FPS / len(frames):.0f} MB an hour.")
        if pictures == "walk":
            print(footwise("replay", Path(scratch, "paced"))[0].splitlines()[1])
        for length_h in hours:
            folder = Path(scratch, f"{length_h} hours")
            repeat_for_hours(entries, length_h, settings, folder)
            _, cpu_s = footwise("report", folder, "--out", folder / "report.html")
            page_mb = (folder / "report.html").stat().st_size / 1e6
            print(f"Report of {length_h:g} h: {cpu_s:.1f} s of CPU, a page of {page_mb:.1f} MB.")


if __name__ == "__main__":
    main()
