"""Settings as a log stored them, perhaps in a version with other keys."""

from pathlib import Path
from typing import Any

import msgspec

from footwise.errors import LogError
from footwise.settings import Settings, load_settings

_REPLAYED_TABLES = ("wearer", "guidance", "sound")


def read_changes(config: Path | None) -> dict[str, Any]:
    """Only the keys that the file sets, so that the rest stay as they were on the walk."""
    if config is None:
        return {}
    load_settings(config)
    changes: dict[str, Any] = msgspec.toml.decode(config.read_text(encoding="utf-8-sig"))
    return changes


def restore_settings(stored: dict[str, Any], changes: dict[str, Any]) -> Settings:
    """A key that the log lacks takes its default, and one that this version lacks is passed over."""
    defaults, tables = Settings(), {}
    for name in _REPLAYED_TABLES:
        known = getattr(defaults, name).__struct_fields__
        table = {key: value for key, value in stored.get(name, {}).items() if key in known}
        tables[name] = table | changes.get(name, {})
    try:
        return msgspec.convert(tables | {"camera": changes.get("camera", {})}, Settings)
    except msgspec.ValidationError as error:
        raise LogError(
            f"A logged setting is not valid in this version ({error}); set it with --config."
        ) from error
