"""Working with field logs: summaries, replay, repair and export."""
