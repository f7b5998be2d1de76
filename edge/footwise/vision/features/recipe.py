"""A feature recipe: the data in a model file that tells the feature code what to compute.

A feature is named `channel` or `channel:context`. A released name never changes its meaning.
Those named `network0`, `network1` and so on are the scene network's, and reach the heads inside the graph.

A context sets a cell's value against others. N is the sigma of a Gaussian mean, in cells.

    centreN              the mean at N
    excessN, surroundN   the mean at N/4 less the mean at N; the absolute value of that
    ratioN               the mean size at N/6 over the mean size at N
    standardN            the mean at N/4, as a z-score within the picture
    underfoot            the distance from the mean of the picture's bottom centre
    region, neighbours   the region's mean (Eq. 5); its distance from the regions that touch it (Eq. 6)
"""

import re
from functools import cache
from typing import Annotated

import msgspec
import pywt

from footwise.vision.features.salience import SALIENCE_CHANNELS

COLOUR_CHANNELS = ("intensity", "red_green", "blue_yellow")
LBP_CHANNELS = ("lbp_flat", "lbp_edge", "lbp_corner", "lbp_mixed")
POSITION_CHANNELS = ("row", "off_centre")
_FIXED_CHANNELS = {*COLOUR_CHANNELS, *LBP_CHANNELS, *POSITION_CHANNELS, *SALIENCE_CHANNELS, "contrast"}
_WAVELET_CHANNEL = re.compile(r"wavelet_(?:h|v|d|all)([1-9])")
_NETWORK_FEATURE = re.compile(r"network(\d{1,4})")
_CONTEXT = re.compile(r"|region|neighbours|underfoot|(?:centre|surround|excess|standard|ratio)[1-9]\d?")


class Recipe(msgspec.Struct, frozen=True, kw_only=True, cache_hash=True):
    features: Annotated[tuple[str, ...], msgspec.Meta(min_length=1, max_length=2000)]
    width_px: Annotated[int, msgspec.Meta(ge=32, le=1280)] = 160
    """The picture is scaled to the area of a 4:3 picture this wide, and keeps its own shape."""
    cell_px: Annotated[int, msgspec.Meta(ge=2, le=64)] = 8
    wavelet: str = "db2"
    levels: Annotated[int, msgspec.Meta(ge=1, le=6)] = 3
    on_network_grid: bool = False
    """Whether the cells are the scene network's, on its stretched picture. Then `width_px` is unused."""

    def __post_init__(self) -> None:
        if self.wavelet not in pywt.wavelist(kind="discrete"):
            raise ValueError(f"unknown wavelet {self.wavelet!r}")
        for name in measured(self.features) if self.on_network_grid else self.features:
            channel, _, context = name.partition(":")
            band = _WAVELET_CHANNEL.fullmatch(channel)
            known = int(band[1]) <= self.levels if band else channel in _FIXED_CHANNELS
            if not (known and _CONTEXT.fullmatch(context)):
                raise ValueError(f"unknown feature {name!r}")


def network_channel(name: str) -> int | None:
    found = _NETWORK_FEATURE.fullmatch(name)
    return int(found[1]) if found else None


@cache
def measured(features: tuple[str, ...]) -> tuple[str, ...]:
    """The features that are measured in the picture, and fed to the graph."""
    return tuple(name for name in features if network_channel(name) is None)


def wavelet_channels(levels: int, bands: tuple[str, ...] = ("h", "v", "d")) -> tuple[str, ...]:
    return tuple(f"wavelet_{band}{level}" for level in range(1, levels + 1) for band in bands)
