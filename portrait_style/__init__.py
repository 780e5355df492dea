"""Turn a portrait photo into art. The public names load when first used, so importing the package is quick."""

import importlib
import os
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
    from portrait_style.outcome import Outcome
    from portrait_style.parsing.faces import Face
    from portrait_style.parsing.portrait import Portrait, parse
    from portrait_style.parsing.regions import Region
    from portrait_style.pipelines.batch import stylize_files
    from portrait_style.result import Result
    from portrait_style.settings import Settings
    from portrait_style.styles import builtin_styles
    from portrait_style.stylizer import Stylizer, stylize
    from portrait_style.video.clips import stylize_video
    from portrait_style.video.frames import VideoStylizer
    from portrait_style.video.propagation.clips import propagate

# ONNX Runtime reports its use to its makers, unless this is set before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_MODULES = {
    "Face": "parsing.faces",
    "Outcome": "outcome",
    "Portrait": "parsing.portrait",
    "Region": "parsing.regions",
    "Result": "result",
    "Settings": "settings",
    "Stylizer": "stylizer",
    "VideoStylizer": "video.frames",
    "builtin_styles": "styles",
    "parse": "parsing.portrait",
    "propagate": "video.propagation.clips",
    "stylize": "stylizer",
    "stylize_files": "pipelines.batch",
    "stylize_video": "video.clips",
}

__all__ = [
    "Face",
    "InputError",
    "MissingExtraError",
    "NoFaceError",
    "Outcome",
    "OutputError",
    "Portrait",
    "PortraitStyleError",
    "Region",
    "Result",
    "SettingError",
    "Settings",
    "Stylizer",
    "VideoStylizer",
    "builtin_styles",
    "parse",
    "propagate",
    "stylize",
    "stylize_files",
    "stylize_video",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
