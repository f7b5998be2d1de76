"""The self-checks behind `footwise doctor`."""
