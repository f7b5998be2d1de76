"""Sound, speech and vibration."""
