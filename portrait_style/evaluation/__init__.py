"""Measures of results. Each module imports what it needs, so importing the package costs nothing."""
