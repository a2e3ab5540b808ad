"""Scores against reference labels, readers of the public data sets, and the papers' experiments."""
