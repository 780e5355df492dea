"""Starts the studio and works its page in a browser, for the tests, the benchmark and the screenshot."""
