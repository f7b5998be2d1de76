"""The focal length that head turns have shown, kept so that the next walk starts from it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

if TYPE_CHECKING:  # the supervisor stores this record, and must not load OpenCV
    from footwise.camera import Camera

_LEAST_RATIO, _MOST_RATIO = 0.5, 2.0  # each walk builds on the last, so an error must not grow without end
_UNCONFIRMED_RATIO = 1.3
"""Only head turns correct a wrong start, and a straight walk has few. So a lens further than this from the
nominal one is not used until a second walk, which starts from the nominal one, finds the same."""
_AGREEING_RATIO = 1.1


class LearnedLens(msgspec.Struct, frozen=True):
    focal_ratio: Annotated[float, Meta(ge=_LEAST_RATIO, le=_MOST_RATIO)]  # over the nominal focal length
    instead_of_deg: float  # the nominal field of view: a new setting or another model of camera changes it
    is_confirmed: bool = False  # the walk before found the same

    @classmethod
    def between(cls, nominal: "Camera", learned: "Camera") -> "LearnedLens":
        ratio = min(max(learned.fx_px / nominal.fx_px, _LEAST_RATIO), _MOST_RATIO)
        return cls(round(ratio, 3), nominal.hfov_deg)

    def checked_against(self, earlier: "LearnedLens | None") -> "LearnedLens":
        agrees = (
            earlier is not None
            and earlier.instead_of_deg == self.instead_of_deg
            and _is_within(self.focal_ratio / earlier.focal_ratio, _AGREEING_RATIO)
        )
        return msgspec.structs.replace(self, is_confirmed=agrees)

    def applied_to(self, nominal: "Camera") -> "Camera":
        is_trusted = self.is_confirmed or _is_within(self.focal_ratio, _UNCONFIRMED_RATIO)
        if nominal.hfov_deg != self.instead_of_deg or not is_trusted:
            return nominal
        return replace(
            nominal, fx_px=nominal.fx_px * self.focal_ratio, fy_px=nominal.fy_px * self.focal_ratio
        )


def _is_within(ratio: float, most: float) -> bool:
    return 1 / most <= ratio <= most
