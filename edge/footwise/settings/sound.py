"""The [sound] table."""

from typing import Annotated

from msgspec import Meta, field

from footwise.settings.section import Section

Level = Annotated[float, Meta(ge=0.1, le=2)]
WarningLevel = Annotated[float, Meta(ge=0.5, le=2)]


class CueVolumes(Section, frozen=True):
    """Each cue's level against the others. None can be silenced, since silence would mislead."""

    tick: Level = 1.0
    """The on-course and neutral ticks."""
    steer: Level = 1.0
    """The steering pulses."""
    look: Level = 1.0
    """The soft notice with which look mode points."""
    notice: Level = 1.0
    """Notices of things in or beside the way."""
    edge: Level = 1.0
    """The notice of a drop, a rise or the path's end."""
    clear: Level = 1.0
    """The way is free again."""
    unsure: Level = 1.0
    """The unsure signal."""
    stop: WarningLevel = 1.0
    """All stop warnings, and their soft reminders."""
    fault: WarningLevel = 1.0
    """The fault alarm."""
    speech: Level = 1.0
    """All speech, including the words of cues, and the answers to buttons."""


class SoundSettings(Section, frozen=True):
    enabled: bool = True
    """False runs the aid on vibration alone."""
    output: str | None = None
    """Part of the name of the sound card, as `footwise doctor` lists it. Unset, the system's default."""
    mono: bool = False
    """For one ear or one speaker: left is one low note and right is two high ones."""
    volume: Annotated[float, Meta(ge=0.05, le=1)] = 0.5
    """Until the wearer presses a volume button. 1 is the loudest."""
    card_db: Annotated[float, Meta(ge=-60, le=0)] = 0.0
    """The sound card's own volume, set whenever it is opened. Lower it if the quietest step is too loud."""
    floor_db: Annotated[float, Meta(ge=-90, le=-50)] = -80.0
    """A hiss too faint to hear, for headsets that mute on silence. Raise it if sounds lose their start."""
    peak: Annotated[float, Meta(ge=0.1, le=1)] = 0.9
    """The limiter's ceiling, as a share of full scale."""
    buffer_ms: Annotated[float, Meta(ge=5, le=200)] = 40.0
    """Sound queued ahead of the ear. Less follows the head sooner; too little crackles."""
    voice: Annotated[str, Meta(pattern=r"^[A-Za-z][\w+/-]*$")] = "en"
    """An espeak-ng voice, such as "en-us" or "en+f3". The words are English."""
    words_per_minute: Annotated[int, Meta(ge=80, le=450)] = 175
    """How fast the aid speaks."""
    volumes: CueVolumes = field(default_factory=CueVolumes)
    """The [sound.volumes] table: a level for each cue, where 1 is the usual."""
