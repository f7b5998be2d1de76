"""Running many pieces of work in parallel and keeping each result, so that an interrupted run resumes."""

import hashlib
import io
import os
import pickle
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import cv2
import numpy as np
import onnxruntime

import footwise
import footwise_tools
from footwise.errors import DataError, FootwiseError
from footwise.files import replacing
from footwise_tools.common.workers import USUAL_JOBS, in_parallel

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

KEPT_DAYS = 30
_RESULT = "result.pickle"


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "footwise"


def stamp_of(path: Path) -> tuple[int, int]:
    """What tells that a file has changed. A task that reads a file holds this."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass(frozen=True)
class TaskCache:
    folder: Path
    jobs: int

    @classmethod
    def open(cls, folder: Path | None = None, jobs: int | None = None) -> "TaskCache":
        entries = (folder or default_cache()).absolute() / "footwise-gaze-1"
        try:
            entries.mkdir(0o700, parents=True, exist_ok=True)  # it holds frames of the recordings
            entries.touch()
        except OSError as error:
            raise DataError(
                f"Cannot keep a cache in {entries.parent} ({error.strerror}); give --cache DIR."
            ) from error
        for entry in entries.iterdir():
            if entry.stat().st_mtime < time.time() - KEPT_DAYS * 86400:
                shutil.rmtree(entry, ignore_errors=True)
        return cls(entries, jobs or USUAL_JOBS)

    def attempt(
        self, title: str, work: Callable[[_Task, Path], _Result], tasks: Sequence[_Task]
    ) -> Iterator[_Result | FootwiseError]:
        """`work(task, a folder of its own)` for each task in order, or the error that stopped it."""
        folders = [self.folder / _key(work, task) for task in tasks]
        missing = {folder: task for folder, task in zip(folders, tasks, strict=True) if not _is_whole(folder)}
        # Starting a worker takes as long as a few small tasks.
        jobs, calls = max(min(self.jobs, len(missing) // 2), 1), [(work, *one) for one in missing.items()]
        errors = dict(zip(missing, in_parallel(title, _do, calls, jobs), strict=True))
        for folder in folders:
            yield errors.get(folder) or pickle.loads((folder / _RESULT).read_bytes())

    def map(
        self, title: str, work: Callable[[_Task, Path], _Result], tasks: Sequence[_Task]
    ) -> Iterator[_Result]:
        for outcome in self.attempt(title, work, tasks):
            if isinstance(outcome, FootwiseError):
                raise outcome
            yield outcome


def _is_whole(folder: Path) -> bool:
    """Whether the result and every file that it refers to are still there. Marks the entry as used."""
    if not (folder / _RESULT).is_file() or (folder / "count").read_text() != str(
        len(list(folder.glob("*.png")))
    ):
        return False
    os.utime(folder)
    return True


def _do(work: Callable[[Any, Path], Any], folder: Path, task: Any) -> FootwiseError | None:
    cv2.setNumThreads(1)
    folder.mkdir(exist_ok=True)
    try:
        result = work(task, folder)
    except FootwiseError as error:
        return error
    (folder / "count").write_text(str(len(list(folder.glob("*.png")))))
    with replacing(folder / _RESULT) as scratch:
        scratch.write_bytes(pickle.dumps(result))
    return None


def _key(work: Callable[..., Any], task: Any) -> str:
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream)
    pickler.fast = True  # no memo, so that equal tasks give equal bytes whichever objects they share
    pickler.dump((code_digest(footwise, footwise_tools), work.__name__, task))
    return hashlib.sha256(stream.getbuffer()).hexdigest()[:32]


@cache
def code_digest(*packages: ModuleType) -> str:
    """It changes with these packages' code, and with any library that shapes the results."""
    files = [path for package in packages for path in sorted(Path(package.__path__[0]).rglob("*.py"))]
    versions = [library.__version__.encode() for library in (cv2, np, onnxruntime)]
    return hashlib.sha256(b"\0".join([*map(Path.read_bytes, files), *versions])).hexdigest()
