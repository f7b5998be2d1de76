"""Trying and reviewing the aid: on a file, a photo, a route or a watched camera."""
