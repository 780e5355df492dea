"""The command line that paints what the page shows."""

import shlex
from pathlib import PurePath
from typing import Any

from portrait_style import Settings
from portrait_style.settings import flag_name
from portrait_style.web.subjects import PreparedStyle

# The files that hold corrected regions, by the option that takes each.
LABEL_FILES = {"labels": "photo-regions.png", "style_labels": "artwork-regions.png"}


def output_name(photo: str, style: PreparedStyle) -> str:
    return f"{PurePath(photo).stem}-{PurePath(style.name).stem}.png"


def command_line(photo: str, style: PreparedStyle, settings: dict[str, Any], corrected: list[str]) -> str:
    """`corrected` holds keys of LABEL_FILES."""
    options = Settings(engine=style.engine, **settings).changed() | {name: LABEL_FILES[name] for name in corrected}
    words = ["portrait-style", "stylize", _as_path(photo), "--style"]
    words.append(style.name if style.builtin else _as_path(style.name))
    for name, value in options.items():
        words += [flag_name(name), str(value)]
    return shlex.join([*words, "-o", _as_path(output_name(photo, style))])


def _as_path(name: str) -> str:
    """A file's name in a form that cannot be taken for a flag or a built-in style."""
    return f"./{name}" if name.startswith("-") or not PurePath(name).suffix else name
