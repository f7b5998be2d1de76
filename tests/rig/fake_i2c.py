"""A TCA9548A with DRV2605L chips behind it, as strict as the data sheets."""

import errno

MULTIPLEXER, CHIP = 0x70, 0x5A
EFFECT_S = {15: 0.75, 16: 1.0}
POWER_ON = {0x00: 0xE0, 0x01: 0x40, 0x03: 1, 0x04: 1, 0x16: 0x3E, 0x17: 0x8C, 0x1A: 0x36, 0x1D: 0xA0}
LRA_LIBRARY = 6
HELD_SHARE = {0: 0.0, 1: 1.3 / 3}
"""Of the full scale, once an effect's first kick is over. The other libraries hold all of it."""


class FakeBus:
    """Calls `ran(channel, level, for_s)`, where level 1 is 3 V. `is_loose(channel)` fails a transfer."""

    def __init__(self, ran, is_loose):
        self.chips = {channel: dict(POWER_ON) for channel in range(8)}
        self._ran, self._is_loose = ran, is_loose
        self._selected = None

    def write_byte(self, address, mask):
        assert address == MULTIPLEXER
        assert mask.bit_count() == 1, "two chips would answer at once"
        self._selected = mask.bit_length() - 1

    def write_byte_data(self, address, register, value):
        chip = self._chip(address)
        assert 0 <= value <= 255
        assert (register, value & 7) != (0x01, 5), "real-time mode outlives its owner"
        chip[register] = value
        if register == 0x0C:
            runs = value and chip[0x01] == 0
            is_lra = bool(chip[0x1A] & 0x80)
            assert not runs or is_lra == (chip[0x03] == LRA_LIBRARY), (
                "the library is for the other kind of motor"
            )
            scale = min(chip[0x16], chip[0x17]) if is_lra or not chip[0x1D] & 0x20 else chip[0x17]
            level = scale * 0.02159 * HELD_SHARE.get(chip[0x03], 1.0) / 3 if runs else 0.0
            self._ran(self._selected, level, EFFECT_S[chip[0x04]] if runs else 0.0)

    def read_i2c_block_data(self, address, register, length):
        return [self._chip(address).get(register + offset, 0) for offset in range(length)]

    def close(self):
        self._selected = None

    def _chip(self, address):
        if address != CHIP or self._selected is None or self._is_loose(self._selected):
            raise OSError(errno.EIO, "Input/output error")
        return self.chips[self._selected]
