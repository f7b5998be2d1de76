"""Fitting the linear SVM heads and writing them into a model file."""
