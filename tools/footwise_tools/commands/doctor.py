import signal
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise.errors import DeviceError
from footwise.files import FATAL_SIGNALS
from footwise.ownership import PICTURE
from footwise_tools.common.outputs import check_output
from footwise_tools.options import device_config_option, flag, path_option

if TYPE_CHECKING:
    from footwise.device.doctor.runner import Finding
    from footwise.settings import Settings


@click.command("doctor")
@click.argument("parts", nargs=-1, metavar="[PART]...")
@flag("--try", "hands_on", help="The bench test: play each ear, run each motor, and ask for each button.")
@path_option("--picture", metavar="FILE.png", help="Save the camera's view.")
@device_config_option
def command(parts: tuple[str, ...], hands_on: bool, picture: Path | None, config: Path | None) -> None:
    """Check each part of the wearable, and name any remedy.

    PART is libraries, model, camera, sound, speech, motors, buttons, gyro, power, storage, speed or service.
    Without one, all are checked.
    """
    from footwise.device.doctor.checks import CHECKS, HELD_BY_THE_AID
    from footwise.device.doctor.runner import Request, examine, service_is
    from footwise.settings import load_settings

    parts = tuple(part.lower() for part in parts) or tuple(CHECKS)
    if unknown := [part for part in parts if part not in CHECKS]:
        raise click.UsageError(f"{unknown[0]} is not a part; name any of {', '.join(CHECKS)}.")
    if picture and (picture.suffix.lower() not in (".png", ".jpg") or "camera" not in parts or hands_on):
        raise click.UsageError("--picture needs a name that ends in .png or .jpg, and the camera's check.")
    check_output(picture, PICTURE)
    settings = load_settings(config)
    if HELD_BY_THE_AID.intersection(parts) and service_is("active"):
        raise DeviceError("The aid is running and holds its parts; first run: sudo systemctl stop footwise")

    request = Request(settings, str(picture) if picture else None)
    findings = _tried(parts, settings) if hands_on else ((part, examine(part, request)) for part in parts)
    problems = []
    for part, finding in findings:
        click.echo(f"{finding.verdict}: {part}. {finding.text}")
        if finding.verdict == "Problem":
            problems.append(part)
    if problems:
        raise DeviceError(f"Not ready: {', '.join(problems)}. Each remedy is above.")
    click.echo("No problem was found.")


def _tried(parts: tuple[str, ...], settings: "Settings") -> Iterator[tuple[str, "Finding"]]:
    from footwise.device.doctor.hands_on import HANDS_ON_CHECKS
    from footwise.device.doctor.runner import Finding

    if not HANDS_ON_CHECKS.keys() & parts:
        raise click.UsageError(f"--try is for {', '.join(HANDS_ON_CHECKS)}.")
    for ending in FATAL_SIGNALS:  # a dropped SSH connection must not leave a motor on
        signal.signal(ending, signal.default_int_handler)
    for part in filter(HANDS_ON_CHECKS.__contains__, parts):
        try:
            yield part, HANDS_ON_CHECKS[part](settings, click.echo) or Finding("Note", "Not in the settings.")
        except DeviceError as error:
            yield part, Finding("Problem", str(error))
