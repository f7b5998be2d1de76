"""Cameras and files, read as frames."""
