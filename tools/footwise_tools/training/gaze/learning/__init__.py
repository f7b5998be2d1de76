"""Fitting the priority heads and the gaze model to looks."""
