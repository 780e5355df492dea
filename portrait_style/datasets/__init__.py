"""Folder readers and augmentation for training."""
