"""Scoring the whole aid on videos of real walks."""
