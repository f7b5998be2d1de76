"""The priority-map paper's method at full size: the yardstick for the device's approximation."""
