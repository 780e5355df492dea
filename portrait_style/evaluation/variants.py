"""Named variants of the settings, as `--variant` spells them."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from portrait_style.engines import ENGINES
from portrait_style.errors import SettingError
from portrait_style.evaluation.kinds import KINDS
from portrait_style.evaluation.plan import Plan
from portrait_style.settings import RANGES, WHOLE_RANGES, Settings
from portrait_style.styles.sources import FILE_SETTINGS

MOST_METHODS = 200
# All methods must frame the same pictures alike, on the same hardware.
_FIXED = ("frame", "size", "faces", "style_labels", "threads", "device")
# A method's name is also that of a folder.
_NAME = re.compile(r"[^\W_][\w .+-]{0,59}")


@dataclass(frozen=True)
class Variant:
    name: str
    series: str  # The name as given, which all values of a sweep share.
    settings: Settings


def read_variants(plan: Plan) -> list[Variant]:
    """Those that the plan names, and the default settings for an engine that it names none for."""
    variants = [variant for text in plan.variant for variant in _expand(text, plan)]
    for engine, kind in KINDS.items():
        rivals = [rival.name for rival in plan.rivals if engine in rival.engines]
        if engine not in plan.style_folders:
            if rivals:
                raise SettingError(f"--compare {engine}:{rivals[0]}: needs --{kind.styles_option}")
            continue
        if not any(variant.settings.engine == engine for variant in variants):
            variants.append(Variant("default", "default", plan.settings().replace(engine=engine)))
        _check_names([*(variant.name for variant in variants if variant.settings.engine == engine), *rivals])
    return variants


def _check_names(names: list[str]) -> None:
    seen = set()
    for name in names:
        if not _NAME.fullmatch(name):
            raise SettingError(f"{name!r} cannot name a method: use up to 60 letters, digits, spaces and . + - _")
        if name.casefold() in seen:
            raise SettingError(f"two methods are named {name!r}")
        seen.add(name.casefold())


def _expand(text: str, plan: Plan) -> list[Variant]:
    try:
        name, *words = _words(text)
        given = dict(word.split("=", 1) for word in words)
    except ValueError:
        raise SettingError(f"--variant takes 'NAME SETTING=VALUE ...', not {text!r}") from None
    given = {key.replace("-", "_"): value for key, value in given.items()}
    named = (engine for engine, kind in ENGINES.items() if given.keys() & kind.options)
    engine = given.pop("engine", next(named, next(iter(plan.style_folders))))
    choices = {key: [value] if _takes_a_file(key) else value.split(",") for key, value in given.items()}
    variants: list[Variant] = []
    for values in product(*choices.values()):
        if len(variants) == MOST_METHODS:
            raise SettingError(f"variant {name}: makes more than {MOST_METHODS} methods, the limit")
        chosen = dict(zip(choices, values, strict=True))
        try:
            settings = plan.settings().replace(engine=engine, **_changes(chosen))
        except SettingError as error:
            raise SettingError(f"variant {name}: {error}") from None
        swept = [value for key, value in chosen.items() if len(choices[key]) > 1]
        variants.append(Variant("-".join([name, *swept]), name, settings))
    if engine not in plan.style_folders:
        raise SettingError(f"variant {name}: needs --{KINDS[engine].styles_option}")
    return variants


def _words(text: str) -> list[str]:
    """As a shell splits them, but a backslash is itself, since Windows paths are made of them."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def _takes_a_file(key: str) -> bool:
    return key in FILE_SETTINGS or key.startswith("region_styles.")


def _changes(texts: dict[str, str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for key, text in texts.items():
        name, _, entry = key.partition(".")
        if name in _FIXED:
            raise SettingError(f"{name} is the same for all methods")
        if (name in ("guide_weights", "region_styles")) != bool(entry):
            raise SettingError(f"{key}: write guide_weights.GUIDE=X or region_styles.REGION=STYLE; others have no dot")
        kind: Callable[[str], Any] = (
            float if name in (*RANGES, "guide_weights") else int if name in WHOLE_RANGES else str
        )
        try:
            value = kind(text)
        except ValueError:
            raise SettingError(f"{key} must be a {'whole ' if kind is int else ''}number, not {text!r}") from None
        changes[name] = changes.get(name, {}) | {entry: value} if entry else value
    return changes
