"""Where the wearer is looking, and what is worth a mention."""
