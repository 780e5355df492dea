"""Prepared styles. Built-in ones are shared by all requests; anything that was uploaded is not."""

import copy
import functools
import pkgutil
import threading
from typing import Any

from portrait_style.engines import ENGINES
from portrait_style.result import Result
from portrait_style.settings import PREPARED, Settings
from portrait_style.stylizer import Stylizer

MOST_SHARED = 24

_shared = functools.lru_cache(MOST_SHARED)(Stylizer)
_importing = threading.Lock()


def import_engines() -> None:
    """One thread at a time, since two that enter a package at different modules can deadlock."""
    with _importing:
        for kind in ENGINES.values():
            pkgutil.resolve_name(kind.implementation)


def prepare(style: Any, settings: Settings) -> Stylizer:
    prepared = {name: value for name, value in settings.changed().items() if name in PREPARED}
    named = all(isinstance(value, str) for value in (style, *prepared.values()))
    return (_shared if named else Stylizer)(style, **prepared)


def adjusted(stylizer: Stylizer, settings: Settings) -> Stylizer:
    """The same prepared style, with a request's other settings."""
    changes = {name: value for name, value in settings.changed().items() if name not in PREPARED}
    own = copy.copy(stylizer)
    own.settings = stylizer.settings.replace(**changes)
    return own


def render(stylizer: Stylizer, photo: Any, settings: Settings, **options: Any) -> Result:
    return adjusted(stylizer, settings).render(photo, **options)
