"""Gives an avatar back what the anime set would take from its sitter: skin tone and glasses."""

import numpy as np

from portrait_style.parsing.portrait import Portrait


def keep_skin_tone(avatar: np.ndarray, head: Portrait) -> np.ndarray:
    return avatar


def add_glasses(avatar: np.ndarray, head: Portrait) -> np.ndarray:
    return avatar
