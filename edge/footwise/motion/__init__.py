"""Tracking, rotation, walking direction, ground geometry and gaze."""
