"""Leading the wearer somewhere: along a held line, or a route that was walked once."""
