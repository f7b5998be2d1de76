"""Training models on gaze, outlines and walks, scoring them, and exporting them."""
