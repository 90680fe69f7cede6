"""Notebooks for marimo, which `grice notebook` copies into the user's folder."""

NAMES = ("tour", "fitting")
