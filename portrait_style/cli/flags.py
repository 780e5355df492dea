"""Builds a command's flags from the fields of a dataclass, each annotated with its help."""

import dataclasses
import inspect
import typing
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Annotated, Any, TypeVar

import typer

from portrait_style.errors import SettingError
from portrait_style.settings import flag_name

Command = TypeVar("Command", bound=Callable[..., None])


def with_flags(*kinds: Any) -> Callable[[Command], Command]:
    """Put a flag for each field of `kinds` in the place of a command's ** parameter."""

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        parameters = [*own, *(_flag(field) for kind in kinds for field in dataclasses.fields(kind))]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def _flag(field: dataclasses.Field[Any]) -> inspect.Parameter:
    kind, description = typing.get_args(field.type)
    default = inspect.Parameter.empty if field.default is dataclasses.MISSING else field.default
    if typing.get_origin(kind) is tuple:
        kind = list[typing.get_args(kind)[0]]  # type: ignore[misc]
    elif typing.get_origin(kind) is Mapping:
        kind, default = list[str], ()
    elif kind is Any:
        kind = str | None
    option = typer.Option(flag_name(field.name), help=description, show_default=default not in ((), None))
    return inspect.Parameter(
        field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def from_flags(kind: Any, given: dict[str, Any]) -> Any:
    values = {}
    for field in dataclasses.fields(kind):
        value, declared = given[field.name], typing.get_args(field.type)[0]
        if typing.get_origin(declared) is Mapping:
            pairs = [_pair(field.name, text, typing.get_args(declared)[1]) for text in value or ()]
            if len(value := dict(pairs)) < len(pairs):
                twice = next(name for name, count in Counter(name for name, _ in pairs).items() if count > 1)
                raise SettingError(f"{flag_name(field.name)} names {twice} twice")
        elif typing.get_origin(declared) is tuple:
            value = tuple(value or ())
        values[field.name] = value
    return kind(**values)


def _pair(field: str, text: str, kind: Any) -> tuple[str, Any]:
    try:
        name, value = text.split("=", 1)
        return name, float(value) if kind is float else value
    except ValueError:
        raise SettingError(
            f"{flag_name(field)} takes NAME={'NUMBER' if kind is float else 'VALUE'}, not {text!r}"
        ) from None
