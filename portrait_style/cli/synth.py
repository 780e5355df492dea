"""`portrait-style synth`: guided synthesis with ebsynth's flags.

The flags are parsed here, not by Typer, because their order matters: -weight belongs to what precedes it.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from portrait_style.cli.terminal import load_synthesizer
from portrait_style.errors import SettingError

if TYPE_CHECKING:
    import numpy as np

    from portrait_style.patchsynth import Guide, Schedule

CONTEXT_SETTINGS = {"ignore_unknown_options": True}

_VALUE_TYPES: dict[str, tuple[type, ...]] = {
    "-style": (Path,),
    "-guide": (Path, Path),
    "-weight": (float,),
    "-output": (Path,),
    "-uniformity": (float,),
    "-patchsize": (int,),
    "-pyramidlevels": (int,),
    "-searchvoteiters": (int,),
    "-patchmatchiters": (int,),
    "-stopthreshold": (int,),
    "-extrapass3x3": (),
    "-backend": (str,),
    "-seed": (int,),
    "-threads": (int,),
}
_POSITIVE_FLAGS = ("-pyramidlevels", "-threads")


@dataclass
class _Input:
    paths: list[Path]
    weight: float | None = None


@dataclass
class _Call:
    style: _Input | None = None
    guides: list[_Input] = field(default_factory=list)
    flags: dict[str, Any] = field(default_factory=dict)


def synth(arguments: Annotated[list[str] | None, typer.Argument(metavar="FLAGS", show_default=False)] = None) -> None:
    """Synthesize from your own guides, with ebsynth's flags.

    \b
    -style FILE           the picture to take patches from
    -guide SOURCE TARGET  a pair of guides; give one or more
    -weight X             of the style or guide before it [style: 1; guides: 1 in all]
    -output FILE          a PNG, replaced if it exists [output.png]
    -uniformity X         how evenly the style is used [3500]
    -patchsize N          odd, at least 3 [5]
    -pyramidlevels N      [as many as fit]
    -searchvoteiters N    rounds at each level [a tuned schedule; 6 with the next flag]
    -patchmatchiters N    sweeps in each round [a tuned schedule; 4 with the last flag]
    -stopthreshold N      skip pixels whose colour changed by less [0]
    -extrapass3x3         finish with 3×3 patches and no uniformity
    -backend cpu          the only back end
    -seed N               [0]
    -threads N            [all cores]
    """
    call = _parse(arguments or [])
    if call.style is None or not call.guides:
        raise SettingError("synth needs -style FILE and at least one -guide SOURCE TARGET; see synth --help")

    from PIL import Image

    from portrait_style.files import check_output, replacing

    inputs = [path for given in (call.style, *call.guides) for path in given.paths]
    output = check_output(call.flags.get("-output", "output.png"), inputs=inputs, overwrite=True)
    picture = _synthesize(call.style, call.guides, call.flags)
    with replacing(output) as temporary:
        Image.fromarray(picture[..., 0] if picture.shape[2] == 1 else picture).save(temporary, "PNG", compress_level=1)
    print(f"result was written to {output}")


def _parse(arguments: list[str]) -> _Call:
    call, weighted, words = _Call(), None, iter(arguments)
    for flag in words:
        if flag not in _VALUE_TYPES:
            raise SettingError(f"synth has no flag {flag!r}; see synth --help")
        values = [_value(flag, kind, next(words, None)) for kind in _VALUE_TYPES[flag]]
        if flag == "-style":
            call.style = weighted = _Input(values)
        elif flag == "-guide":
            call.guides.append(weighted := _Input(values))
        elif flag != "-weight":
            call.flags[flag] = values[0] if values else True
        elif weighted is None:
            raise SettingError("-weight must follow the -style or -guide that it belongs to")
        else:
            weighted.weight = values[0]
    if call.flags.get("-backend", "cpu") != "cpu":
        raise SettingError(f"the {call.flags['-backend']} back end is not available; use -backend cpu or leave it out")
    return call


def _value(flag: str, kind: type, word: str | None) -> Any:
    if word is None or word in _VALUE_TYPES:
        raise SettingError(f"{flag} is missing a value")
    if kind not in (int, float):
        return kind(word)
    lowest = 1 if flag in _POSITIVE_FLAGS else 0
    with suppress(ValueError):
        if lowest <= kind(word) < math.inf:
            return kind(word)
    raise SettingError(f"{flag} needs a {'whole ' if kind is int else ''}number of at least {lowest}, not {word!r}")


def _synthesize(style_input: _Input, guide_inputs: list[_Input], flags: dict[str, Any]) -> "np.ndarray":
    from portrait_style.patchsynth import InitialField, synthesize_with_field

    [style] = _read_stored(style_input.paths)
    guides = [_read_guide(given, 1 / len(guide_inputs)) for given in guide_inputs]
    patch_size = flags.get("-patchsize", 5)
    run = partial(
        synthesize_with_field,
        style,
        guides,
        1 if style_input.weight is None else style_input.weight,
        seed=flags.get("-seed", 0),
        threads=flags.get("-threads"),
        schedule=_schedule(flags, patch_size, guides[0].target.shape),
    )
    load_synthesizer()
    result = run(patch_size=patch_size, uniformity=flags.get("-uniformity", 3500))
    if "-extrapass3x3" in flags:
        result = run(patch_size=3, uniformity=0, initial=InitialField(result.field))
    return result.picture


def _schedule(flags: dict[str, Any], patch_size: int, shape: tuple[int, ...]) -> "Schedule":
    from portrait_style.patchsynth import Effort, Schedule

    schedule = Schedule.tuned(patch_size, shape)
    if "-searchvoteiters" in flags or "-patchmatchiters" in flags:
        schedule = Schedule((Effort(flags.get("-searchvoteiters", 6), flags.get("-patchmatchiters", 4)),))
    return replace(schedule, levels=flags.get("-pyramidlevels"), stop_threshold=flags.get("-stopthreshold", 0))


def _read_guide(given: _Input, default_weight: float) -> "Guide":
    from portrait_style.patchsynth import Guide

    source, target = _read_stored(given.paths)
    weight = default_weight if given.weight is None else given.weight
    return Guide(source, target, weight, ", ".join(map(str, given.paths)))


def _read_stored(paths: list[Path]) -> "list[np.ndarray]":
    """Pixel values as stored, with no profile or rotation applied, and the same channels for every file.

    Content decides the channels, not the file's mode: one if all is grey, else three, and alpha if any is not opaque.
    """
    import numpy as np

    from portrait_style.images.colour import split_alpha
    from portrait_style.images.decoding import decode_file

    pictures, count = [], 1
    for path in paths:
        colours, alpha = split_alpha(decode_file(path), str(path))
        rgba = np.array(colours.convert("RGB").convert("RGBA"))
        rgba[..., 3] = 255 if alpha is None else alpha
        grey = all(np.array_equal(rgba[..., 0], rgba[..., channel]) for channel in (1, 2))
        count = max(count, (1 if grey else 3) + int(rgba[..., 3].min() < 255))
        pictures.append(rgba)
    return [rgba.take([0, 3] if count == 2 else range(count), axis=2) for rgba in pictures]
