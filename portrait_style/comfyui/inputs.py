"""A node's inputs from the fields of `Settings`, and settings from the inputs' values."""

import dataclasses
import typing
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from portrait_style.comfyui.host import stored
from portrait_style.errors import SettingError
from portrait_style.images import Picture
from portrait_style.settings import CHOICES, RANGES, STYLED_REGIONS, WHOLE_RANGES, Settings, unknown
from portrait_style.styles import builtin_styles
from portrait_style.styles.files import SUFFIX

AUTO = "auto"
NONE = "none"
LARGEST_WHOLE = 2**53 - 1  # That a browser holds exactly.
# A saved workflow holds its widgets' values by position, so a new setting goes at the end.
WIDGET_ORDER = (
    *("preset", "strength", "seed", "frame", "size", "faces", "background", "colours", "brush", "skin"),
    *("blend_with", "blend", "guide_weights", "region_styles", "style_labels", "style_points", "weights", "vgg"),
    *("appearance_layer", "landmarks", "networks", "threads", "device", "scene", "hair"),
)
# Each engine has its own node, and a tensor has no print size.
NOT_INPUTS = ("engine", "dpi")
_FILE_PATTERNS = {"weights": "*.onnx", "style_points": "*.json", "vgg": "*/", "networks": "*/"}
_FIELDS = {entry.name: entry for entry in dataclasses.fields(Settings)}

Values = Mapping[str, Any]
PictureAt = Callable[[str], Picture | None]


@dataclass(frozen=True)
class Control:
    """The inputs that stand for one setting, each as ComfyUI's type and options, and how to read them."""

    read: Callable[[Values, PictureAt], Any]
    inputs: dict[str, tuple[Any, dict[str, Any]]] = field(default_factory=dict)


def controls(names: Iterable[str], engine: str = "exemplar") -> dict[str, Control]:
    """For these settings, in the order of their widgets."""
    wanted = set(names) - set(NOT_INPUTS)
    return {name: _control(name, engine) for name in dict.fromkeys([*WIDGET_ORDER, *_FIELDS]) if name in wanted}


def style_control(name: str, engine: str, tooltip: str, *, optional: bool = False) -> Control:
    """A list of built-in styles and style files, and a socket whose picture takes its place."""
    builtins = {style.name: style.name for style in builtin_styles().values() if style.engine == engine}
    listed = _list(name, ({NONE: None} if optional else {}) | builtins | stored(f"*{SUFFIX}"), tooltip)
    socket = f"{name}_image"
    return Control(
        lambda values, picture: picture(socket) or listed.read(values, picture),
        listed.inputs | {socket: ("IMAGE", {"tooltip": f"Your own picture, in place of {name}."})},
    )


def _control(name: str, engine: str) -> Control:
    kind, tooltip = typing.get_args(_FIELDS[name].type)
    default: Any = _FIELDS[name].default
    if name in CHOICES:
        choices = {choice or AUTO: choice for choice in (default, *CHOICES[name])}
        return _list(name, choices, tooltip)
    if name in RANGES or name in WHOLE_RANGES:
        return _number(name, default, tooltip)
    if name in _FILE_PATTERNS:
        return _list(name, {AUTO: None} | stored(_FILE_PATTERNS[name]), f"{tooltip} From models/portrait_style.")
    if name == "blend_with":
        return style_control(name, engine, tooltip, optional=True)
    if name == "region_styles":
        return _region_styles()
    if typing.get_origin(kind) is tuple:
        return _text(name, tooltip, "0, 2", lambda parts: tuple(map(int, parts)))
    if typing.get_origin(kind) is Mapping:
        return _text(name, tooltip, "NAME=1.5, NAME=0", lambda parts: dict(map(_pair, parts)))
    return Control(lambda _, picture: picture(name), {name: ("IMAGE", {"tooltip": tooltip})})


def _list(name: str, choices: Mapping[str, Any], tooltip: str) -> Control:
    """The first choice is the default."""
    first = next(iter(choices))

    def read(values: Values, _: PictureAt) -> Any:
        chosen = values.get(name, first)
        if chosen not in choices:  # ComfyUI does not check a value that comes from another node.
            raise SettingError(unknown(name, chosen, choices))
        return choices[chosen]

    return Control(read, {name: (list(choices), {"default": first, "tooltip": tooltip})})


def _number(name: str, default: Any, tooltip: str) -> Control:
    whole = name in WHOLE_RANGES
    low, high = (WHOLE_RANGES | RANGES)[name]  # type: ignore[operator]
    automatic = None
    if default is None:  # A widget always holds a number, so one below the range stands for none.
        low = default = automatic = 0 if low > 0 else -1
        tooltip += f" {automatic} is automatic."
    options = {"default": default, "min": low, "max": min(high, LARGEST_WHOLE), "step": 1 if whole else 0.05}

    def read(values: Values, _: PictureAt) -> Any:
        value = values.get(name, default)
        return None if automatic is not None and (value == automatic or value < 0) else value

    return Control(read, {name: ("INT" if whole else "FLOAT", options | {"tooltip": tooltip})})


def _text(name: str, tooltip: str, example: str, parse: Callable[[list[str]], Any]) -> Control:
    def read(values: Values, _: PictureAt) -> Any:
        text = values.get(name, "")
        try:
            return parse([part for part in text.split(",") if part.strip()])
        except ValueError:
            raise SettingError(f"{name} takes a list such as {example}, not {text!r}") from None

    tooltip = f"{tooltip.replace(' Repeatable.', '')} A list such as {example}."
    return Control(read, {name: ("STRING", {"default": "", "tooltip": tooltip})})


def _pair(text: str) -> tuple[str, float]:
    name, number = text.split("=")
    return name.strip(), float(number)


def _region_styles() -> Control:
    sockets = {region: f"{region}_style" for region in STYLED_REGIONS}
    return Control(
        lambda _, picture: {region: style for region, socket in sockets.items() if (style := picture(socket))},
        {socket: ("IMAGE", {"tooltip": f"An artwork for the {region} alone."}) for region, socket in sockets.items()},
    )
