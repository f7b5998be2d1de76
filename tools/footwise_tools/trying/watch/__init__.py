"""A local page that shows the live aid, and works its buttons."""
