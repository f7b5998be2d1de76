"""Keeps OpenCV off stderr: every failure of a camera is reported as one SourceError."""

import os

import cv2


def silence_opencv() -> None:
    """Setting OPENCV_LOG_LEVEL beforehand brings its messages back."""
    if "OPENCV_LOG_LEVEL" not in os.environ:
        logging = getattr(cv2.utils, "logging", cv2)  # it moved after OpenCV 4.11
        logging.setLogLevel(0)
