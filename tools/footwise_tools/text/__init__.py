"""What the commands say: numbers and names in words, and progress."""
