"""A log as CSV tables, and as pictures to outline."""

import math
from operator import attrgetter
from pathlib import Path

from footwise.errors import LogError
from footwise.fieldlog import schema
from footwise.fieldlog.reader import WalkReader
from footwise.ownership import PICTURE
from footwise_tools.common import saving
from footwise_tools.logs.observer import Observation

Cell = str | float | None

_TEXT_FIELDS = ("mode", "state", "cue", "reason", "arm")
_CUE_FIELDS = ("core", "index", "cue_deg", "urgency", "steer_deg")
_MOTION_FIELDS = ("heading_deg", "yaw_dps", "pitch_dps", "speed_mps", "hazard_m")
_NUMBER_FIELDS = (*_CUE_FIELDS, *_MOTION_FIELDS, "scene_interval_s", "work_ms", "latency_ms")
_PARTS = ("gaze_x", "gaze_y", "aim_x", "aim_y", "gyro_yaw_dps", "gyro_pitch_dps", "gyro_roll_dps")
_LATER_FIELDS = ("talk", "quiet", "goal_deg", "route_s")  # last, so that older columns keep their places
_HEALTH_FIELDS = ("battery_percent", "temperature_c", "undervoltage", "throttled")


def export_tables(
    walks: list[WalkReader], out: Path, observations: dict[WalkReader, list[Observation]], spare: Path | None
) -> list[Path]:
    """Times are seconds from the start of each walk."""
    paths = [out / f"{name}.csv" for name in ("frames", "events", "health")]
    if spare is not None and spare.resolve() in (path.resolve() for path in paths):
        raise LogError(f"The export would replace {spare}; choose another --out folder.")
    frame_columns = (*_TEXT_FIELDS, *_NUMBER_FIELDS, *_PARTS, *_LATER_FIELDS)
    with (
        saving.writing_table(paths[0], ("walk", "t_s", *frame_columns)) as write_frame,
        saving.writing_table(paths[1], ("walk", "t_s", "event", "name", "value", "detail")) as write_event,
        saving.writing_table(paths[2], ("walk", "t_s", *_HEALTH_FIELDS)) as write_health,
    ):
        for walk in walks:
            start_s = walk.find_start_s()
            events: dict[tuple[float, tuple[Cell, ...]], None] = {}  # some records are repeated
            for record in walk.records():
                t_s = round(record.t_s - start_s, 4)
                if isinstance(record, schema.Step):
                    write_frame((walk.name, t_s, *_frame_cells(record)))
                elif isinstance(record, schema.Health):
                    write_health((walk.name, t_s, *attrgetter(*_HEALTH_FIELDS)(record)))
                elif cells := _event_cells(record):
                    events[t_s, cells] = None
            observed = [
                (round(seen.t_s - start_s, 4), ("observed", seen.kind, seen.arm, seen.note))
                for seen in observations.get(walk, ())
            ]
            for t_s, row in sorted([*events, *observed], key=lambda event: event[0]):
                write_event((walk.name, t_s, *row))
    return paths


def _frame_cells(step: schema.Step) -> tuple[Cell, ...]:
    parts = (*(step.gaze or (None, None)), *(step.aim or (None, None)), *(step.gyro_dps or (None,) * 3))
    return *attrgetter(*_TEXT_FIELDS, *_NUMBER_FIELDS)(step), *parts, *attrgetter(*_LATER_FIELDS)(step)


def export_pictures(walks: list[WalkReader], out: Path, every_s: float) -> int:
    """Fills images/, beside an empty masks/, as `footwise train` reads them. Returns how many."""
    count = 0
    for walk in walks:
        start_s, next_s = walk.find_start_s(), -math.inf
        for photo in walk.records(photos=True):
            if not isinstance(photo, schema.Photo) or photo.t_s < next_s:
                continue
            if not count:
                for folder in ("images", "masks"):
                    (out / folder).mkdir(mode=0o700, exist_ok=True)
            next_s = photo.t_s + every_s - 1e-6
            suffix = "png" if photo.format == "png" else "jpg"
            name = f"{walk.name}-{round((photo.t_s - start_s) * 1000):08}ms.{suffix}"
            saving.save_bytes(photo.data, out / "images" / name, PICTURE)
            count += 1
    return count


def _event_cells(record: schema.Record) -> tuple[Cell, ...]:
    match record:
        case schema.WalkStart():
            return "start", record.source, record.version, record.clock_utc
        case schema.CoreStart():
            return "core", record.model_name, record.core, record.model_sha256
        case schema.CueChange():
            return "cue", record.cue, record.cue_deg, record.reason
        case schema.StateChange():
            return "state", record.state, None, record.reason
        case schema.FaultChange():
            return "fault" if record.active else "recovered", record.name, None, record.detail
        case schema.Bookmark():
            return "mark", None, None, record.note
        case schema.Timing():
            return "timing", record.name, record.ms, "ms"
        case schema.Control():
            return "control", record.name, record.value, None
        case schema.Said():
            return "said", None, None, record.text
        case schema.TrialStart():
            return "sync", record.participant, record.seed, record.route
        case schema.TrialEnd():
            return "trial end", None, None, record.cause
        case schema.End():
            return "end", None, None, None
    return ()
