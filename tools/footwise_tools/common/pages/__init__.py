"""Self-contained, accessible HTML pages, with their plots and pictures."""
