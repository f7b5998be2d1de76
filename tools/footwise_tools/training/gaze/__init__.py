"""Learning priority maps from measured gaze, and scoring them."""
