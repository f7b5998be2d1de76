"""From what was seen to the one cue that wins. No I/O."""
