"""Measuring a lens from views of a checkerboard."""
