"""The buttons, what each does, what the wearer has chosen with them, and the tutorial."""
