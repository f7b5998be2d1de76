"""Self-contained, accessible HTML pages."""
