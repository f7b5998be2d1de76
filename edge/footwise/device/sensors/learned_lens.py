"""The focal length that head turns have shown, kept so that the next walk starts from it."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

if TYPE_CHECKING:  # the supervisor stores this record, and must not load OpenCV
    from footwise.camera import Camera

_LEAST_RATIO, _MOST_RATIO = 0.5, 2.0  # each walk builds on the last, so an error must not grow without end


class LearnedLens(msgspec.Struct, frozen=True):
    focal_ratio: Annotated[float, Meta(ge=_LEAST_RATIO, le=_MOST_RATIO)]  # over the nominal focal length
    instead_of_deg: float  # the nominal field of view: a new setting or another model of camera changes it

    @classmethod
    def between(cls, nominal: "Camera", learned: "Camera") -> "LearnedLens":
        ratio = min(max(learned.fx_px / nominal.fx_px, _LEAST_RATIO), _MOST_RATIO)
        return cls(round(ratio, 3), nominal.hfov_deg)

    def applied_to(self, nominal: "Camera") -> "Camera":
        if nominal.hfov_deg != self.instead_of_deg:
            return nominal
        return replace(
            nominal, fx_px=nominal.fx_px * self.focal_ratio, fy_px=nominal.fy_px * self.focal_ratio
        )
