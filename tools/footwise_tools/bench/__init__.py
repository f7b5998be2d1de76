"""The benchmarks that need no fake hardware. docs/figures.md gives the command for each."""
