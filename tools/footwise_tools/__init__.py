"""The workstation, and the footwise command."""
