"""The report of logged walks. The review of a video uses its cards and timelines too."""
