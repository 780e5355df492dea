"""The sections of `speed.py`. Each is a function that takes the `Inputs` and prints its rows."""
