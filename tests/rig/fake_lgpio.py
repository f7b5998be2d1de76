"""lgpio on a Pi 5 whose header is chip 4, as strict as the kernel: one process owns a pin."""

import fcntl
import os
import sys

from footwise.output import pins

LABELS = {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1", 10: "gpio-brcmstb@107d517c00"}
HEADER_GPIOS = range(28)


class FakeLgpio:
    """Calls `ran(pin, level)` when an output changes. A pin keeps its level if its owner dies.

    The file `pressed` in `folder` holds the number of the one pin that is grounded, or 00.
    """

    SET_PULL_UP, SET_PULL_DOWN = 32, 64

    class error(Exception):  # noqa: N801, N818
        pass

    def __init__(self, folder, ran=lambda pin, level: None):
        self._folder, self._ran = folder, ran
        self._chips, self._claims, self._handles = {}, {}, iter(range(10**6))
        for name in "pressed", *(f"gpiochip{number}" for number in LABELS):
            (folder / name).touch()
        self._pressed = os.open(folder / "pressed", os.O_RDWR)

    def fit(self, monkeypatch=None):
        if monkeypatch:
            monkeypatch.setitem(sys.modules, "lgpio", self)
            monkeypatch.setattr(pins, "DEVICES", self._folder)
        else:
            sys.modules["lgpio"], pins.DEVICES = self, self._folder
        return self

    def ground(self, pin):
        os.pwrite(self._pressed, b"%02d" % (pin or 0), 0)

    def gpiochip_open(self, gpiochip):
        self._chips[handle := next(self._handles)] = gpiochip
        return handle

    def gpiochip_close(self, handle):
        del self._chips[handle]
        for claim in [claim for claim in self._claims if claim[0] == handle]:
            self._claims.pop(claim)[0].close()

    def gpio_get_chip_info(self, handle):
        return [0, 54, f"gpiochip{self._chips[handle]}", LABELS[self._chips[handle]]]

    def gpio_claim_input(self, handle, gpio, lFlags=0):  # noqa: N803
        was_output = self._mode(handle, gpio) == "output"
        self._claim(handle, gpio, lFlags)
        if was_output:
            assert lFlags == self.SET_PULL_DOWN, "a motor's gate would float"
            self._ran(gpio, 0.0)

    def gpio_claim_output(self, handle, gpio, level=0, lFlags=0):  # noqa: N803
        self._claim(handle, gpio, "output")
        self._ran(gpio, float(level))

    def gpio_read(self, handle, gpio):
        assert self._mode(handle, gpio) == self.SET_PULL_UP, "a button's pin would float"
        return int(os.pread(self._pressed, 2, 0) != b"%02d" % gpio)

    def tx_pwm(self, handle, gpio, pwm_frequency, pwm_duty_cycle, pulse_offset=0, pulse_cycles=0):
        assert self._mode(handle, gpio) == "output"
        if not (0.1 <= pwm_frequency <= 10_000 and 0 <= pwm_duty_cycle <= 100):
            raise self.error("bad PWM frequency or duty cycle")
        self._ran(gpio, pwm_duty_cycle / 100)

    def _mode(self, handle, gpio):
        return self._claims.get((handle, gpio), (None, None))[1]

    def _claim(self, handle, gpio, mode):
        assert LABELS[self._chips[handle]] == "pinctrl-rp1", "these pins are not on the header"
        if gpio not in HEADER_GPIOS:
            raise self.error("GPIO operation not permitted")
        if (handle, gpio) in self._claims:
            line = self._claims[handle, gpio][0]
        else:
            line = (self._folder / f"line {gpio}").open("w")
            try:
                fcntl.flock(line, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                line.close()
                raise self.error("GPIO busy") from None
        self._claims[handle, gpio] = line, mode
