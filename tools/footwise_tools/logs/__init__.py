"""Field logs: summaries, replay, repair, export and the report."""
