"""The one map, and the two witnesses that write to it."""
