"""What is worked out from a portrait lasts as long as the portrait."""

import functools
from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakKeyDictionary

from portrait_style.parsing.portrait import Portrait

MOST_REMEMBERED = 4  # Sets of arguments, for each portrait and function.

Result = TypeVar("Result")


def once_per_portrait(function: Callable[..., Result]) -> Callable[..., Result]:
    """For a function whose first argument is a portrait. Its result must not hold that, or neither would be freed."""
    results: WeakKeyDictionary[Portrait, dict[Hashable, Result]] = WeakKeyDictionary()

    @functools.wraps(function)
    def remembering(portrait: Portrait, *others: Hashable) -> Result:
        known = results.get(portrait, {})
        if others not in known:
            latest = list(known.items())[1 - MOST_REMEMBERED :]
            known = results[portrait] = dict([*latest, (others, function(portrait, *others))])
        return known[others]

    return remembering
