"""Turn a portrait photo into art. The public names load when first used, so importing the package is quick."""

import importlib
from typing import TYPE_CHECKING, Any

from portrait_style.errors import (
    InputError,
    MissingExtraError,
    NoFaceError,
    OutputError,
    PortraitStyleError,
    SettingError,
)

if TYPE_CHECKING:
    from portrait_style.parsing.faces import Face
    from portrait_style.parsing.portrait import Portrait, parse
    from portrait_style.parsing.regions import Region
    from portrait_style.result import Result
    from portrait_style.settings import Settings
    from portrait_style.styles import builtin_styles
    from portrait_style.stylizer import Stylizer, stylize

_MODULES = {
    "Face": "parsing.faces",
    "Portrait": "parsing.portrait",
    "Region": "parsing.regions",
    "Result": "result",
    "Settings": "settings",
    "Stylizer": "stylizer",
    "builtin_styles": "styles",
    "parse": "parsing.portrait",
    "stylize": "stylizer",
}

__all__ = [
    "Face",
    "InputError",
    "MissingExtraError",
    "NoFaceError",
    "OutputError",
    "Portrait",
    "PortraitStyleError",
    "Region",
    "Result",
    "SettingError",
    "Settings",
    "Stylizer",
    "builtin_styles",
    "parse",
    "stylize",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
