"""The live aid: supervision, buttons, power and self-checks."""
