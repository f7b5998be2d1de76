"""Drawn streets and altered photos, which show the network far more places than the photos do."""
