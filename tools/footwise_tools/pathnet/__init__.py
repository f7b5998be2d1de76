"""The small convolutional network that finds the path: its layout, training and export."""
