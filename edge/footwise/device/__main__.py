"""`python -m footwise.device`: what systemd starts."""

from footwise.device.aid import run_wearable
from footwise.device.bad_settings import announce_bad_settings, remember_outputs
from footwise.device.program import config_argument, one_line_errors
from footwise.device.systemd import Systemd
from footwise.errors import SettingsError
from footwise.settings import load_settings

with one_line_errors():
    is_service = Systemd().is_listening
    try:
        settings = load_settings(config_argument("footwise.device", "Run the wearable aid."))
        if is_service:
            remember_outputs(settings)
        run_wearable(settings)
    except SettingsError:
        if is_service:
            announce_bad_settings()
        raise
