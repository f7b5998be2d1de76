"""Settings that the core reads."""

from typing import Annotated

from msgspec import Meta

from footwise.settings.section import Section


class WearerSettings(Section, frozen=True):
    camera_height_m: Annotated[float, Meta(ge=0.5, le=2.3)] = 1.6
    """Gives everything its scale. About 0.1 m less than the wearer's height."""
    camera_pitch_deg: Annotated[float, Meta(ge=-70, le=10)] = -15.0
    """With the head level; down is negative. Used until motion has measured it."""
    width_m: Annotated[float, Meta(ge=0.3, le=1.5)] = 0.6
    """Across the shoulders, with a dog or a bag if there is one."""


class GuidanceSettings(Section, frozen=True):
    dead_zone_deg: Annotated[float, Meta(ge=3, le=20)] = 8.0
    """The smallest turn that a steer asks for, where there is room for it."""
    warning_s: Annotated[float, Meta(ge=1.5, le=5)] = 2.4
    """A stop comes this long before a fall, a road or head height. Other cues come 0.6 s sooner."""
