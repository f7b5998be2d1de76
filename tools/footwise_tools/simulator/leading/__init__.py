"""Simulated walks along a taught route or a held line."""
