"""Benchmarks: the loop against a yardstick, and every command on small and large inputs."""
