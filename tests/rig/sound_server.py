"""A real PulseAudio of the test's own, and what its "headphones" played."""

import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from scipy.signal import oaconvolve

from footwise.output.tones import RATE_HZ, tone

SINK = "module-null-sink sink_name={} rate=48000 channels=2 format=float32le norewinds=1"
_PACKAGES = {
    "pulseaudio": "pulseaudio",
    "pactl": "pulseaudio-utils",
    "espeak-ng": "espeak-ng",
    "amixer": "alsa-utils",
}
_MISSING = [package for program, package in _PACKAGES.items() if not shutil.which(program)]
IS_INSTALLED, SKIP_REASON = not _MISSING, f"needs: apt install {' '.join(_MISSING)}"


def wait_for(condition, most_s=20.0):
    ends_s = time.monotonic() + most_s
    while not (value := condition()):
        assert time.monotonic() < ends_s, f"waited {most_s} s in vain"
        time.sleep(0.02)
    return value


class SoundServer:
    def __init__(self):
        self._home = Path(tempfile.mkdtemp())  # short, as a socket's path must be
        (self._home / ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.environment = {
            "HOME": str(self._home),
            "XDG_RUNTIME_DIR": str(self._home),
            "PULSE_SERVER": f"unix:{self._home}/native",
        }
        self._chunks = []
        self._server = self._recorder = None

    def start(self):
        modules = [f"module-native-protocol-unix socket={self._home}/native auth-anonymous=1"]
        modules += [SINK.format("headphones"), SINK.format("loudspeaker")]
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        self._server = self._spawn(command + [f"--load={module}" for module in modules])
        wait_for(lambda: self._pactl("set-default-sink", "headphones").returncode == 0)
        self.record()

    def kill(self):
        for process in filter(None, (self._recorder, self._server)):
            process.kill()
            process.wait()

    def signal(self, number):
        self._server.send_signal(number)

    def close(self):
        self.kill()
        shutil.rmtree(self._home)

    def unplug(self):
        self._recorder.kill()
        modules = self._pactl("list", "short", "modules").stdout.splitlines()
        index = next(line.split()[0] for line in modules if "sink_name=headphones" in line)
        unplugged_s = time.monotonic()
        self._pactl("unload-module", index)
        return unplugged_s

    def plug_in(self):
        self._pactl("load-module", *SINK.format("headphones").split())
        self.record()

    def record(self):
        self._recorder = recorder = self._spawn(
            ["parec", "-d", "headphones.monitor", "--format=float32le", "--rate=48000", "--latency-msec=10"]
        )

        def read():
            with recorder.stdout:
                while chunk := recorder.stdout.read(480 * 8):
                    self._chunks.append((time.monotonic(), chunk))

        threading.Thread(target=read, daemon=True).start()

    def stop_recording(self):
        self._recorder.kill()

    def heard(self, since_s):
        """N x 2 samples, and when each arrived here, which is no sooner than an ear would have had it."""
        chunks = [(t_s, chunk) for t_s, chunk in self._chunks[:] if t_s >= since_s and len(chunk) == 480 * 8]
        samples = np.frombuffer(b"".join(chunk for _, chunk in chunks), np.float32).reshape(-1, 2)
        return samples, np.repeat([t_s for t_s, _ in chunks], 480)

    def onsets_s(self, signal, since_s, likeness=0.8):
        """When this signal began in the left ear."""
        samples, arrivals_s = self.heard(since_s)
        return [float(arrivals_s[index]) for index in find(tone(signal), samples[:, 0], likeness)]

    def _spawn(self, command):
        environment = os.environ | self.environment
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def _pactl(self, *arguments):
        environment = os.environ | self.environment
        return subprocess.run(["pactl", *arguments], env=environment, capture_output=True, text=True)


def find(sound, ear, likeness):
    """The indices at which a sound's first 0.2 s starts, by normalised correlation."""
    sound, ear = sound[: RATE_HZ // 5].astype(float), ear.astype(float)
    if len(ear) < len(sound):
        return []
    sums = np.concatenate([[0], np.cumsum(ear**2)])
    energy = np.maximum(sums[len(sound) :] - sums[: -len(sound)], 1e-3)
    match = oaconvolve(ear, sound[::-1], "valid") / np.sqrt(energy * (sound @ sound))
    found, candidates = [], np.flatnonzero(match > likeness)
    while len(candidates):
        found.append(candidates[0] + match[candidates[0] : candidates[0] + len(sound) // 2].argmax())
        candidates = candidates[np.searchsorted(candidates, found[-1] + len(sound)) :]
    return found
