"""Laying out a course, and the truth about it: its route, its slopes, and what stands or moves on it."""
