"""Fitting the risk model, on walks in which what lay ahead is known."""
