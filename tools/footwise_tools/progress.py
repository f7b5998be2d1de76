"""Progress as one plain line, shown only on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def progress(items: Iterable[Item], title: str, total: int) -> Iterable[Item]:
    try:
        from tqdm import tqdm
    except ModuleNotFoundError:  # the base install, which can still predict
        return items
    return tqdm(
        items, title, total, leave=False, disable=None, bar_format="{desc}: {n} of {total}, {remaining} left"
    )
