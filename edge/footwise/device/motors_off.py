"""`python -m footwise.device.motors_off`: for systemd to run after the aid has ended, however it ended."""

from contextlib import ExitStack, suppress

from footwise.device.last_working import last_working
from footwise.device.processes.motor_watchdog import vibrate_alarm
from footwise.device.program import config_parser, one_line_errors
from footwise.errors import SettingsError
from footwise.output.motors import open_motors
from footwise.settings import load_settings
from footwise.settings.haptics import HapticsSettings


def _switch_off(haptics: HapticsSettings) -> None:
    if motors := open_motors(haptics):
        motors.close()


if __name__ == "__main__":
    parser = config_parser("footwise.device.motors_off", "Switch the vibration motors off.")
    parser.add_argument("--alarm", action="store_true", help="first give the fault alarm on them")
    arguments = parser.parse_args()
    # The file may have been edited or damaged since the aid started, so the record's motors count too.
    wirings = {last_working().haptics}
    with suppress(SettingsError):
        wirings.add(load_settings(arguments.config).haptics)
    with one_line_errors(), ExitStack() as each_despite_the_others:
        for haptics in wirings:
            each_despite_the_others.callback(vibrate_alarm if arguments.alarm else _switch_off, haptics)
