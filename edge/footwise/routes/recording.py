"""Writing a route as it is walked, so that a pulled battery loses only the last step."""

import os
from pathlib import Path

from footwise.routes.file import RouteHeader, RouteRecord, encode_record, private


def begin_recording(path: Path) -> None:
    with open(path, "xb", opener=private) as file:
        file.write(encode_record(RouteHeader(is_recording=True)))


def append_record(path: Path, record: RouteRecord) -> None:
    with path.open("r+b") as file:
        file.seek(0, os.SEEK_END)
        file.write(encode_record(record))
        file.flush()
        os.fsync(file.fileno())
