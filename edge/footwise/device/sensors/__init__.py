"""What the board can tell about the head, the camera and its own power."""
