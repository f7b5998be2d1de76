"""Scoring maps on held-out gaze, beside the baselines."""
