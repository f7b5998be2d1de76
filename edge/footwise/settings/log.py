"""The [log] table."""

from footwise.settings.section import Section


class LogSettings(Section, frozen=True):
    pass
