"""Video: frames are tracked, painted with a memory of the last one, and written with the sound."""
