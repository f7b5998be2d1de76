"""The figures that run in minutes. Each section is a module whose `tables` measures them."""
