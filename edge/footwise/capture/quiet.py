"""Keeps OpenCV and FFmpeg off stderr: every failure of theirs is reported as one SourceError."""

import os

import cv2

_FFMPEG_QUIET = "-8"


def silence_opencv() -> None:
    """Setting either library's own variable beforehand brings its messages back."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", _FFMPEG_QUIET)
    if "OPENCV_LOG_LEVEL" not in os.environ:
        logging = getattr(cv2.utils, "logging", cv2)  # it moved after OpenCV 4.11
        logging.setLogLevel(0)
