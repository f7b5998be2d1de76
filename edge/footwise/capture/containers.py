"""Opening a video's container, and telling whether it is as long as it should be.

A decoder ends a cut file just as it ends a whole one. The frame count is no guide either: edit lists,
variable rates and a longer sound track all make a whole file yield fewer frames than it declares.
"""

import re
from collections import deque
from pathlib import Path
from typing import Any

import av
import av.logging
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

# Left to itself, FFmpeg also follows playlists and draws text files as pictures.
_FORMATS = (
    "asf,avi,flv,gif,h264,hevc,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,ogg,yuv4mpegpipe"
)
_STILLS = Disposition.attached_pic | Disposition.timed_thumbnails
_CUT_MESSAGE = re.compile("ended prematurely|partial file|invalid as first byte")
_TS_PACKET_BYTES = (188, 192)  # plain, and a camcorder's
# Before version 19, which a Jetson's Python 3.10 cannot have, PyAV refuses a title that is not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def open_container(path: Path) -> InputContainer:
    options = {"format_whitelist": _FORMATS}
    container: InputContainer = av.open(f"file:{path.absolute()}", container_options=options, **_ANY_TAGS)
    return container


def film_in(container: InputContainer) -> VideoStream | None:
    """The first moving picture. Cover art and thumbnails are video streams too."""
    return next((one for one in container.streams.video if not one.disposition & _STILLS), None)


def is_cut_short(path: Path) -> bool:
    """Reads the file through without decoding it. Some cuts show only in FFmpeg's log."""
    level = av.logging.get_level()
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log, open_container(path) as container:
            cut = _ends_early(container)
    except av.FFmpegError:
        with path.open("rb") as file:
            cut = file.read(8).endswith(b"ftyp")  # an MP4 that has lost its index
    finally:
        av.logging.set_level(level)
    return cut or any(_CUT_MESSAGE.search(message) for _, _, message in log)


def _ends_early(container: InputContainer) -> bool:
    if (film := film_in(container)) is None:
        return False
    if container.format.name == "mpegts":
        return all((container.size or 0) % packet_bytes for packet_bytes in _TS_PACKET_BYTES)
    declared = film.frames
    for last in deque((packet for packet in container.demux(film) if packet.size), maxlen=1):
        # An AVI's stamps count frames. A writer that cannot seek declares 2**30 of them, or none.
        lacks_frames = container.format.name == "avi" and (last.dts or 0) + 2 < declared < 2**30
        return last.is_corrupt or lacks_frames
    return False
