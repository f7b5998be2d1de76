"""Errors that a user can act on. Each message is one line: the cause, then the remedy."""


class FootwiseError(Exception):
    """Bad input or a missing part, as opposed to a bug."""


class SettingsError(FootwiseError):
    """A settings file or an option is wrong."""


class SourceError(FootwiseError):
    """A camera, video or image cannot be read."""


class CameraSetupError(SourceError):
    """A camera's software or permission is missing, so its cable is not to blame."""


class ModelError(FootwiseError):
    """A model file is not one that this version can run."""


class DataError(FootwiseError):
    """Training data, a recording or a table cannot be used."""


class DeviceError(FootwiseError):
    """A part of the wearable is missing or has failed."""


class LogError(FootwiseError):
    """A field log cannot be read or written."""


class RouteError(FootwiseError):
    """A route cannot be taught, read or followed."""
