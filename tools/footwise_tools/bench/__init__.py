"""Every benchmark. docs/figures.md gives the command for each, beside its figures."""
