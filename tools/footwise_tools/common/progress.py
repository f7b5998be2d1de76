"""Progress as one plain line, shown only on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")
_REDRAW_S = 5.0  # a screen reader speaks every redraw


def progress(items: Iterable[Item], title: str, total: int | None = None) -> Iterable[Item]:
    try:
        from tqdm import tqdm
    except ModuleNotFoundError:  # the base install, which can still predict
        return items
    words = "{desc}: {n}" if total is None else "{desc}: {n} of {total}, {remaining} left"
    return tqdm(items, title, total, leave=False, disable=None, mininterval=_REDRAW_S, bar_format=words)
