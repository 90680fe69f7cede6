"""Distributions and tables over the user's own values."""
