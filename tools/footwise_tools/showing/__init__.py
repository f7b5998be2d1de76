"""Showing what the aid saw and said: over a file, on a photo, or as the tutorial."""
