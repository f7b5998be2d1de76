"""The --config option of the commands that look after a device."""

import os
from pathlib import Path

import click

INSTALLED_SETTINGS = Path("/etc/footwise/settings.toml")

config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    metavar="FILE",
    default=lambda: INSTALLED_SETTINGS if os.access(INSTALLED_SETTINGS, os.F_OK) else None,
    help=f"Settings, in TOML. Default: {INSTALLED_SETTINGS}, if it exists.",
)
