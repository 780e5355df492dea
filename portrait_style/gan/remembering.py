"""What is worked out from a portrait lasts as long as the portrait."""

import functools
from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import WeakKeyDictionary

from portrait_style.parsing.portrait import Portrait

Result = TypeVar("Result")


def once_per_portrait(function: Callable[..., Result]) -> Callable[..., Result]:
    """For a function whose first argument is a portrait. Its result must not hold that, or neither would be freed."""
    results: WeakKeyDictionary[Portrait, dict[Hashable, Result]] = WeakKeyDictionary()

    @functools.wraps(function)
    def remembering(portrait: Portrait, *others: Hashable) -> Result:
        known = results.setdefault(portrait, {})
        if others not in known:
            known[others] = function(portrait, *others)
        return known[others]

    return remembering
