"""The base of every table in the settings file."""

import msgspec


class Section(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Refuses a key that it does not know, so that a misspelling is never silently ignored."""
