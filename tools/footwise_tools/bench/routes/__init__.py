"""Reviewing a route and teaching one, measured on real walks."""
