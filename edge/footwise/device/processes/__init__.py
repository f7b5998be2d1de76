"""The supervisor, the vision and audio processes, and what passes between them."""
