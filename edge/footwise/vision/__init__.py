"""The scene pass: features, the priority map and the path."""
