"""What the field log keeps, and the silent trial."""

from typing import Annotated, Literal

from msgspec import Meta

from footwise.settings.section import Section

Code = Annotated[str, Meta(min_length=1, max_length=40)]
LONGEST_MARK_WINDOW_S = 30


class TrialSettings(Section, frozen=True, kw_only=True):
    participant: Code
    """A code for the wearer. Never use a name."""
    route: Code
    """A code for the route."""
    seed: int = 0
    """With the two codes, fixes the order of the blocks. The aid runs each such combination once."""
    block_s: Annotated[float, Meta(ge=1, le=3600)] = 60.0
    """How long each cued or silent block lasts."""


class LogSettings(Section, frozen=True):
    enabled: bool = True
    """Whether the wearable keeps a log. `footwise run` keeps one only with `--log`."""
    folder: str | None = None
    """Unset, it is `logs` in the device's state folder."""
    cap_mb: Annotated[float, Meta(ge=1, le=10_000_000)] | None = None
    """The most that the folder may hold. Unset, it is 4000 on the wearable, with no cap for a file."""
    pictures: Literal["none", "marks", "walk", "walk-jpeg"] = "none"
    """None, those around each mark, all without loss, or all as smaller JPEGs. The aid says so aloud."""
    before_mark_s: Annotated[float, Meta(ge=0, le=LONGEST_MARK_WINDOW_S)] = 10.0
    """How much before a mark belongs to the marked moment."""
    after_mark_s: Annotated[float, Meta(ge=0, le=LONGEST_MARK_WINDOW_S)] = 5.0
    """How much after a mark belongs to the marked moment."""
    jpeg_quality: Annotated[int, Meta(ge=50, le=100)] = 90
    """For `pictures = "marks"` and `"walk-jpeg"`. It never changes the cues."""
    trial: TrialSettings | None = None
    """A `[log.trial]` table starts a silent trial, in which steering is withheld half the time."""
