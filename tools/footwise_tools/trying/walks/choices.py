"""The extra tests that can be asked for by name. Nothing heavy is imported here."""

from collections.abc import Iterable

HINDSIGHT, NEAR, REENCODE, HAZARDS_ONLY = "hindsight", "near", "re-encode", "hazards-only"
GIMBAL = ("shake", "swing", "roll", "tilt", "head", "fov-under", "fov-over", "pitch", "15-fps", "slow")
DRAWN = ("pole", "box", "sign", "stairwell")
_GROUPS = {
    "all": (HINDSIGHT, *GIMBAL, *DRAWN, NEAR, REENCODE, HAZARDS_ONLY),
    "gimbal": GIMBAL,
    "drawn": DRAWN,
}
CHOICES = (*_GROUPS, *_GROUPS["all"])


def expanded(names: Iterable[str]) -> frozenset[str]:
    return frozenset(test for name in names for test in _GROUPS.get(name, (name,)))
