"""A replay as sound, video and lines of JSON."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import cv2
import msgspec

from footwise.cues import Cue, CueKind, Reason
from footwise.fieldlog.schema import Step
from footwise.fieldlog.trial import cue_in_arm
from footwise.lines import ResultLine, encode_line
from footwise.records import Picture
from footwise.settings.sound import SoundSettings
from footwise_tools.common.cue_files import writing_cues
from footwise_tools.common.outputs import OutputFiles
from footwise_tools.common.overlay import LONG_SIDE_PX, cue_words, draw_result
from footwise_tools.logs.maps import blank_picture, draw_logged_maps
from footwise_tools.logs.replay import Replayed

_CAPTION_PX = 32
_MAPS_LAST_S = 1.5
_REASONS = {reason.value: reason for reason in Reason}
_KINDS = {kind.value: kind for kind in CueKind}


def logged_cue(step: Step) -> Cue:
    kind, reason = _KINDS.get(step.cue, CueKind.NEUTRAL), _REASONS.get(step.reason or "")
    return Cue(
        kind,
        step.t_s,
        step.cue_serial,
        step.cue_deg,
        step.urgency or 0.0,
        reason,
        step.hazard_deg,
        step.quiet,
        step.words,
    )


@contextmanager
def playing_back(outputs: OutputFiles, sound: SoundSettings) -> Iterator[Callable[[Replayed], None]]:
    """Yields a function that takes each frame. The sound is what the wearer would get, so a trial shows."""
    screen = _Screen()

    def play(frame: Replayed) -> None:
        logged, result = frame.logged, frame.rerun.result if frame.rerun else None
        line = encode_line(result) if result else _logged_line(logged)
        cue, words = (result.cue, result.progress.words) if result else (logged_cue(logged), [])
        write(
            logged.t_s,
            line,
            screen.draw(frame) if outputs.video else None,
            cue_in_arm(cue, logged.arm),
            words,
        )

    with writing_cues(outputs, sound) as write:
        yield play if outputs.paths() else lambda frame: None


class _Screen:
    """Keeps one size for the whole video."""

    def __init__(self) -> None:
        self._size_px: tuple[int, int] | None = None

    def draw(self, frame: Replayed) -> Picture:
        logged, maps, rerun = frame.logged, frame.maps, frame.rerun
        if self._size_px is None:
            width, height = (frame.lens.width_px, frame.lens.height_px) if frame.lens else (4, 3)
            scale = LONG_SIDE_PX / max(width, height)
            self._size_px = round(width * scale), round(height * scale)
        canvas = blank_picture(self._size_px)
        if rerun is not None:
            cv2.resize(draw_result(rerun.picture, rerun.result, rerun.camera), self._size_px, canvas)
        elif maps is not None and logged.t_s - maps.t_s < _MAPS_LAST_S:
            canvas = draw_logged_maps(maps, canvas)
        canvas[-_CAPTION_PX:] //= 4
        caption = f"logged: {cue_words(logged_cue(logged))}" + (f" [{logged.arm}]" if logged.arm else "")
        corner = (10, self._size_px[1] - 10)
        cv2.putText(canvas, caption, corner, cv2.FONT_HERSHEY_SIMPLEX, 0.6, (255, 255, 255), 1, cv2.LINE_AA)
        return canvas


def _logged_line(step: Step) -> bytes:
    line = {
        name: getattr(step, "t_s" if name == "t" else name, None) for name in ResultLine.__struct_fields__
    }
    return msgspec.json.encode(line) + b"\n"
