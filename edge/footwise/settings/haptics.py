"""The [haptics] table."""

from footwise.settings.section import Section


class HapticsSettings(Section, frozen=True):
    pass
