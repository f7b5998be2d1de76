"""`python -m footwise.device`: what systemd starts."""

from functools import partial

from footwise.device.aid import run_wearable
from footwise.device.bad_settings import announce_bad_settings
from footwise.device.last_working import load_whole_settings, remember
from footwise.device.processes.systemd import Systemd
from footwise.device.program import config_parser, one_line_errors
from footwise.errors import SettingsError
from footwise.settings import load_settings

with one_line_errors():
    config = config_parser("footwise.device", "Run the wearable aid.").parse_args().config
    if config and Systemd().is_listening:
        try:
            settings, text = load_whole_settings(config)
            run_wearable(settings, partial(remember, settings, text))
        except SettingsError:
            announce_bad_settings()
            raise
    else:
        run_wearable(load_settings(config))
