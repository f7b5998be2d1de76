"""Which camera to read, and its lens."""

from typing import Annotated

from msgspec import Meta

from footwise.settings.section import Section


class CameraSettings(Section, frozen=True):
    hfov_deg: Annotated[float, Meta(ge=10, le=160)] | None = None
    """Across the upright picture. Unset, it is the preset's, or else 65 degrees across the long side."""
