"""Reading what eye trackers write."""
