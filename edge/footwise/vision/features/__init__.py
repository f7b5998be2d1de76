"""The colour and wavelet features of a picture, on a grid of cells, as the priority heads read them."""
