"""The exemplar engine: guides for a photo and an artwork, and the synthesis that they steer."""
