"""What a course looks like: seeded pictures of ground and of things, and the flat faces that carry them."""
