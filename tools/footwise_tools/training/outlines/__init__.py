"""Training and measuring on photos whose path is outlined."""
