"""Spreading work over the cores."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import joblib

from footwise_tools.common.progress import progress

_Result = TypeVar("_Result")
USUAL_JOBS = min(joblib.cpu_count(), 8)  # each takes about 300 MB


def in_parallel(
    title: str, work: Callable[..., _Result], tasks: Sequence[tuple[Any, ...]], jobs: int | None = None
) -> list[_Result]:
    """`work(*task)` for each task, in order."""
    jobs = min(jobs or USUAL_JOBS, max(len(tasks), 1))
    parallel = joblib.Parallel(jobs, return_as="generator", batch_size=1)
    return list(progress(parallel(joblib.delayed(work)(*task) for task in tasks), title, len(tasks)))
