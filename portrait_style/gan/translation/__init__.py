"""Generators that translate an aligned 128² face: the paper's, and those of releases 0.1 and 0.2 with their layouts."""
