"""Training the scene network: a large teacher labels pictures, and the device's small student learns them."""
