"""The AniGAN engine."""
