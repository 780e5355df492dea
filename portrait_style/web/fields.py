"""Which settings a request may carry. They are allowed by their type, so none that could name a path gets through."""

import dataclasses
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from portrait_style.errors import InputError, SettingError
from portrait_style.settings import CHOICES, RANGES, WHOLE_RANGES, Settings, unknown
from portrait_style.styles import builtin_styles
from portrait_style.threads import resolve_threads

# Text is plain only where it is one of a list of choices.
PLAIN_TYPES: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    tuple[int, ...]: "whole numbers, one to a field",
    Mapping[str, float]: "a JSON object of numbers",
}


@dataclass(frozen=True)
class Field:
    name: str
    kind: Any  # Without its None.
    description: str
    default: Any

    @property
    def choices(self) -> list[str]:
        return [choice for choice in CHOICES.get(self.name, ()) if choice is not None]

    @property
    def limits(self) -> tuple[float, float] | None:
        return RANGES.get(self.name) or WHOLE_RANGES.get(self.name)

    @property
    def plain(self) -> bool:
        return self.kind in PLAIN_TYPES or (self.kind is str and bool(self.choices))

    def read(self, value: Any) -> Any:
        """From JSON's value or a form's text."""
        adapter = TypeAdapter(self.kind)
        is_json = isinstance(value, str) and typing.get_origin(self.kind) is Mapping
        try:
            return adapter.validate_json(value) if is_json else adapter.validate_python(value)
        except ValidationError:
            raise SettingError(f"{self.name} must be {PLAIN_TYPES.get(self.kind, 'text')}, not {value!r}") from None


def fields_of(settings: Any) -> dict[str, Field]:
    found = {}
    for field in dataclasses.fields(settings):
        kind, description = typing.get_args(field.type)[:2]
        if typing.get_origin(kind) in (types.UnionType, typing.Union):
            kinds = [one for one in typing.get_args(kind) if one is not types.NoneType]
            kind = kinds[0] if len(kinds) == 1 else kind
        default = None if field.default is dataclasses.MISSING else field.default
        found[field.name] = Field(field.name, kind, description, default)
    return found


FIELDS = fields_of(Settings)
PLAIN_FIELDS = {name: field for name, field in FIELDS.items() if field.plain}


def plain_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords for `Settings`. None stands for a setting's default."""
    for name in values.keys() - PLAIN_FIELDS.keys():
        if name in FIELDS:
            raise SettingError(f"{name} could name a file on the server, so it cannot be set over HTTP")
        raise SettingError(unknown("field", name, PLAIN_FIELDS))
    settings = {name: PLAIN_FIELDS[name].read(value) for name, value in values.items() if value is not None}
    if "threads" in settings:  # The cores are the server's.
        settings["threads"] = min(settings["threads"], resolve_threads(None))
    return settings


def builtin_name(name: object) -> str:
    """The only text that may stand for a style, since the library would take any other for a path."""
    if not isinstance(name, str) or name not in builtin_styles():
        raise InputError(f"{unknown('style', name, builtin_styles())} (a style of your own is sent as a file)")
    return name
