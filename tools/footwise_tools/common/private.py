"""What is made from a log is as private as the log, and never takes its place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from footwise.errors import LogError


@contextmanager
def owner_only() -> Iterator[None]:
    """Files and folders made inside are readable by their owner alone."""
    before = os.umask(0o077)
    try:
        yield
    finally:
        os.umask(before)


def refuse_segment_names(*outputs: Path | None) -> None:
    for output in outputs:
        if output is not None and output.suffix == ".mcap":
            raise LogError(f"{output} is the name of a log's own file; give the output another name.")
