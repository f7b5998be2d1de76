"""`python -m footwise.device.motors_off`: for systemd to run after the aid has ended, however it ended."""

from footwise.device.program import config_argument, one_line_errors
from footwise.output.motors import open_motors
from footwise.settings import load_settings

if __name__ == "__main__":
    with one_line_errors():
        config = config_argument("footwise.device.motors_off", "Switch the vibration motors off.")
        if motors := open_motors(load_settings(config).haptics):
            motors.close()
