"""The `portrait-style` command: a thin shell over the Python API."""
