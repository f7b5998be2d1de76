"""Teaching the scene network a route from film of it, with no labels. `teaching.py` shows the steps."""
