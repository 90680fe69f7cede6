"""A language and a world declared once, with speakers and hearers at every level."""
