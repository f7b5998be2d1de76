"""Fits fake hardware to each process of the aid as it starts. Files in $RIG say how the hardware behaves."""

import os
import select
import sys
import time

from tests.rig import hardware, probes

if "FAKETIME_TIMESTAMP_FILE" in os.environ:  # libfaketime 0.9.10 rejects the call that time.sleep makes
    time.sleep = lambda for_s: select.select([], [], [], for_s) and None

hardware.fit_header()
wanted = os.environ.get("RIG_PROBES")
if "footwise.device.processes.vision_process" in sys.orig_argv:
    hardware.fit_camera()
    if wanted == "latency":
        probes.fit_scene_probe()
    if wanted == "cpu":
        probes.fit_cpu_timers()
    if wanted == "fast":
        probes.fit_fast_camera()
else:
    is_audio = "footwise.device.processes.audio_process" in sys.orig_argv
    if wanted == "latency" and is_audio:
        probes.fit_listening_probes()
    if wanted is None:
        probes.fit_steering_probe("heard" if is_audio else "felt")
