"""Other people's programs and networks, run from paths outside the checkout."""
