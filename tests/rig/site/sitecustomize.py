"""Fits fake hardware to each process of the aid as it starts. Files in $RIG say how the hardware behaves."""

import sys

from tests.rig import hardware

if "footwise.device.vision_process" in sys.orig_argv:
    hardware.fit_camera()
else:
    hardware.fit_header()
