"""The supervisor, the vision and audio processes, and what passes between them."""

import sys

from footwise.errors import DeviceError

if sys.platform == "win32":
    raise DeviceError(
        "Live cues need Linux or macOS. On Windows, give a video file without --realtime or --watch, "
        "and write the cues with --video or --wav."
    )
