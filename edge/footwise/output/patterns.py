"""The vibration of each signal. Rhythm names the signal and place gives the direction."""

from enum import Enum, auto

from footwise.output.signals import STOPS, Pulse, Signal, side_of

Levels = tuple[float, ...]
"""From 0 to 1 for each motor, left to right."""

OUTER_MOTOR_DEG = 30.0
"""With four or five motors, a direction past this goes to the outermost."""
SOFT, FIRM, FULL = 0.55, 0.8, 1.0  # a coin motor does not start much below half drive


class _At(Enum):
    NOWHERE = auto()
    ALL = auto()
    LEFT = auto()
    RIGHT = auto()
    DIRECTION = auto()


_Beat = tuple[float, float, _At]  # seconds, level, place
_GAP: _Beat = (0.08, 0.0, _At.NOWHERE)  # a spinning mass takes this long to be felt to stop


def _taps(count: int, each_s: float, level: float, at: _At = _At.ALL) -> list[_Beat]:
    return [(each_s, level, at), _GAP] * (count - 1) + [(each_s, level, at)]


# A soft pulse plays every beat at SOFT, so no two signals may differ by strength alone.
_RHYTHMS: dict[Signal, list[_Beat]] = {
    Signal.ON_COURSE: _taps(1, 0.06, SOFT),
    Signal.NEUTRAL: _taps(2, 0.06, SOFT),
    Signal.STEER: _taps(1, 0.12, FULL, _At.DIRECTION),
    Signal.NOTICE: _taps(4, 0.05, FULL, _At.DIRECTION),
    Signal.CLEAR: [(0.08, level, _At.ALL) for level in (SOFT, FIRM, FULL)],
    Signal.UNSURE: _taps(2, 0.2, FIRM),
    Signal.STOP: _taps(1, 0.4, FULL),
    Signal.DROP: _taps(3, 0.12, FULL),
    Signal.HEAD_STOP: [*_taps(1, 0.18, FULL), _GAP, *_taps(1, 0.05, FULL), _GAP, *_taps(1, 0.18, FULL)],
    # It opens on every motor, since one side alone would at first be felt as a steer.
    Signal.FAULT: [(0.15, FULL, _At.ALL), *[(0.12, FULL, _At.LEFT), (0.12, FULL, _At.RIGHT)] * 2],
    Signal.READY: [*_taps(2, 0.08, FIRM), _GAP, *_taps(1, 0.4, FIRM)],
    Signal.GOODBYE: [*_taps(1, 0.4, FIRM), _GAP, *_taps(2, 0.08, FIRM)],
    Signal.ON: [*_taps(1, 0.06, SOFT), _GAP, *_taps(1, 0.2, SOFT)],
    Signal.OFF: [*_taps(1, 0.2, SOFT), _GAP, *_taps(1, 0.06, SOFT)],
    Signal.ATTENTION: _taps(3, 0.25, SOFT),
    Signal.NO_SOUND: _taps(2, 0.45, FIRM),
    Signal.SYNC: _taps(1, 0.7, SOFT),
}
_FREE_SIDE: list[_Beat] = [_GAP, (0.15, FULL, _At.DIRECTION)]


def pattern_of(pulse: Pulse, motor_count: int) -> list[tuple[float, Levels]]:
    """Seconds and levels, one after the other."""
    places = {
        _At.NOWHERE: set(),
        _At.ALL: set(range(motor_count)),
        _At.LEFT: set(range(motor_count // 2)),
        _At.RIGHT: set(range((motor_count + 1) // 2, motor_count)),
        _At.DIRECTION: motors_toward(pulse.direction_deg or 0.0, motor_count),
    }
    strongest = SOFT if pulse.soft else FULL
    return [
        (each_s, tuple(min(level, strongest) * (motor in places[at]) for motor in range(motor_count)))
        for each_s, level, at in _beats(pulse)
    ]


def vibrating_s(pulse: Pulse) -> float:
    return sum(each_s for each_s, _, _ in _beats(pulse))


def motors_toward(direction_deg: float, motor_count: int) -> set[int]:
    """Ahead is the middle motor, or the middle two together."""
    side = side_of(direction_deg)
    if side == 0:
        return {(motor_count - 1) // 2, motor_count // 2}
    from_outside = int(motor_count >= 4 and abs(direction_deg) < OUTER_MOTOR_DEG)
    return {from_outside if side < 0 else motor_count - 1 - from_outside}


def _beats(pulse: Pulse) -> list[_Beat]:
    has_free_side = pulse.signal in STOPS and pulse.direction_deg is not None
    return _RHYTHMS[pulse.signal] + (_FREE_SIDE if has_free_side else [])
