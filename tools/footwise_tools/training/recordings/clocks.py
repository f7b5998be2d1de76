"""The one check of every tracker's times. Stray values are left out, and a clock that jumps is refused.

A stray time costs one frame or sample. After a lasting jump, every frame would get another frame's gaze.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from footwise.errors import DataError

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_NEIGHBOURS = 11  # the times that vote on each one, so a run of up to five stray values is outvoted
_MOST_STRAY_SHARE = 0.1
_FRAME_JITTER_STEPS = 1.5  # a camera may swap the times of two frames
_GAZE_JITTER_S = 0.2  # Pupil Core interleaves two eyes, which arrive with different delays
_SHUFFLED_SHARE = 0.2  # with more steps backwards than this, the rows were sorted by something else
_LEAP_S = 1.0
_REMEDY = "export the recording again, or cut it to the part before or after."


def sound_frames(t_s: Floats) -> Flags:
    """Which frames' times to trust. They are in the frames' order."""
    kept = _without_strays(t_s, most_alike=1, what="frame")
    if (strays := np.count_nonzero(~kept)) > max(_MOST_STRAY_SHARE * len(t_s), _NEIGHBOURS // 2):
        raise DataError(f"its frame clock has {strays} repeated or wild times in {len(t_s)}; {_REMEDY}")
    _refuse_going_back(t_s[kept], _FRAME_JITTER_STEPS * _step(t_s[kept]), "frame")
    return kept


def sound_samples(t_s: Floats) -> Flags:
    """Which gaze samples' times to trust. Some exports give all the samples of a frame the frame's time."""
    known = t_s[np.isfinite(t_s)]
    if len(np.unique(known)) < 2:
        return np.zeros(len(t_s), bool)
    steps_s = np.diff(known)
    shuffled = np.mean(steps_s < -_GAZE_JITTER_S) > _SHUFFLED_SHARE or np.mean(steps_s <= 0) == 1
    order = np.argsort(t_s, kind="stable") if shuffled else np.arange(len(t_s))
    usual_alike = np.median(np.unique(known, return_counts=True)[1])
    kept = np.empty(len(t_s), bool)
    kept[order] = _without_strays(t_s[order], most_alike=int(3 * usual_alike), what="gaze")
    _refuse_going_back(t_s[order][kept[order]], _GAZE_JITTER_S, "gaze")
    return kept


def refuse_leaps(frame_t_s: Floats, filmed_t_s: Floats, sample_t_s: Floats, overrun_s: float) -> None:
    """Tells a clock that was set forward from a camera that stalled, or eyes that were lost.

    `filmed_t_s` are the video file's own times of the frames. `sample_t_s` are sorted, and count lost gaze.
    `overrun_s` is how long the samples go on after the whole recording's last frame.
    """
    leaps_s = np.diff(frame_t_s) - np.diff(filmed_t_s)
    for at in np.flatnonzero(leaps_s > _LEAP_S):
        middle_s = frame_t_s[at] + leaps_s[at] * np.array([0.25, 0.75])
        gaze_went_on = np.ptp(np.searchsorted(sample_t_s, middle_s)) > 0
        if not gaze_went_on or -overrun_s > leaps_s[at] / 2:
            raise _jump("frame", leaps_s[at], frame_t_s[at] - frame_t_s[0])
    gaps_s = np.diff(sample_t_s)
    is_filmed = (sample_t_s[:-1] > frame_t_s[0]) & (sample_t_s[:-1] < frame_t_s[-1])
    leaps = np.flatnonzero((gaps_s > _LEAP_S) & is_filmed)
    if len(leaps) == 1 and abs(overrun_s - gaps_s[leaps[0]]) < gaps_s[leaps[0]] / 4:
        raise _jump("gaze", gaps_s[leaps[0]], sample_t_s[leaps[0]] - frame_t_s[0])


def _without_strays(t_s: Floats, most_alike: int, what: str) -> Flags:
    _, value, counts = np.unique(t_s, return_inverse=True, return_counts=True)
    kept = np.isfinite(t_s) & (counts[value] <= most_alike)
    if np.count_nonzero(kept) < 2:
        raise DataError(f"its {what} clock stands still; export the recording again.")
    # The median of a rising clock is the clock itself, but for a few steps at its ends and beside a stray.
    times_s = t_s[kept]
    trend_s = median_filter(times_s, min(_NEIGHBOURS, len(times_s)), mode="mirror")
    kept[kept] = np.abs(times_s - trend_s) <= max(_NEIGHBOURS / 2 * _step(times_s), _GAZE_JITTER_S)
    return np.asarray(kept)


def _step(t_s: Floats) -> float:
    steps_s = np.abs(np.diff(t_s))
    return float(np.median(steps_s[steps_s > 0])) if steps_s.any() else 0.0


def _refuse_going_back(t_s: Floats, jitter_s: float, what: str) -> None:
    behind_s = np.maximum.accumulate(t_s) - t_s
    if (behind_s > jitter_s).any():
        at = int(np.argmax(behind_s > jitter_s))
        raise _jump(what, -behind_s[at], t_s[at - 1] - t_s[0])


def _jump(what: str, by_s: float, after_s: float) -> DataError:
    way = "forward" if by_s > 0 else "back"
    return DataError(f"its {what} clock jumps {way} by {abs(by_s):.1f} s after {after_s:.1f} s; {_REMEDY}")
