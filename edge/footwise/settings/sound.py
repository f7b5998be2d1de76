"""The [sound] table."""

from footwise.settings.section import Section


class SoundSettings(Section, frozen=True):
    pass
