"""Teaching a route from film, and showing what a route holds."""
