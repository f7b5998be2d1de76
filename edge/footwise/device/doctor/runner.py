"""Runs each check of the wearable in a process of its own, since a bad driver can hang or crash one."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Literal

import msgspec

from footwise.settings import Settings

CHECK_TIMEOUT_S = 90.0  # a Pi Zero takes many seconds to import a library from its card
_REINSTALL = "run firmware_config/install.sh again"


class Request(msgspec.Struct, frozen=True):
    settings: Settings
    picture: str | None = None  # where the camera check saves what it saw


class Finding(msgspec.Struct, frozen=True):
    verdict: Literal["OK", "Note", "Problem"]
    text: str


def examine(part: str, request: Request) -> Finding:
    # Drivers print to stdout and stderr, so the answer goes by file.
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        answer = Path(folder) / "finding.json"
        command = [sys.executable, "-m", "footwise.device.doctor.checks", part, folder]
        # A folder named footwise here must not be imported.
        environment = os.environ | {"PYTHONSAFEPATH": "1"}
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=errors, stderr=errors, env=environment
        )
        try:
            child.communicate(msgspec.json.encode(request), CHECK_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            return Finding("Problem", "The check hung; switch off, check this part's wiring, and try again.")
        finally:
            child.kill()  # and no waiting: a process stuck in a driver ignores even this
        if child.returncode < 0:
            return Finding(
                "Problem", f"The check crashed ({signal.strsignal(-child.returncode)}); {_REINSTALL}."
            )
        if answer.exists():
            return msgspec.json.decode(answer.read_bytes(), type=Finding)
        errors.seek(0)
        last_line = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        return Finding("Problem", f"The check failed ({last_line}); {_REINSTALL}.")


def service_is(state: Literal["active", "enabled"]) -> bool:
    """Whether the aid's systemd unit is running, or starts at power-on."""
    try:
        answer = subprocess.run(
            ["systemctl", f"is-{state}", "footwise.service"], capture_output=True, text=True
        )
    except FileNotFoundError:
        return False
    return answer.stdout.strip() in (state, "activating")
