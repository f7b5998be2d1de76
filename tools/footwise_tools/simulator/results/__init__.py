"""Scoring finished walks against the truth, and saving, summing and plotting them."""
