"""Agents written by hand, as plain functions: the vocabulary of decision theory."""
