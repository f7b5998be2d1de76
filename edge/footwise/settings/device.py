"""The [device] table."""

from footwise.settings.section import Section


class DeviceSettings(Section, frozen=True):
    pass
