"""The files behind a job's styles and settings: to protect them, to fingerprint them and to send them to workers."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from portrait_style.errors import InputError
from portrait_style.images import list_pictures
from portrait_style.images.streams import is_stream, read_stream, stream_name
from portrait_style.models import NO_NETWORKS
from portrait_style.settings import Settings
from portrait_style.styles import builtin_styles

FILE_SETTINGS = ("style_labels", "style_points", "networks", "vgg", "weights", "blend_with")
_WEIGHTS_SUFFIXES = (".onnx", ".pth", ".safetensors")


def is_builtin(source: Any) -> bool:
    return isinstance(source, str) and source in builtin_styles()


def is_path(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) and not is_builtin(source)


def detached(source: Any) -> Any:
    """An open file as its bytes, which can be read twice and pickled. Anything else as it is."""
    return read_stream(source, stream_name(source, "style")) if is_stream(source) else source


def files_of(source: Any) -> list[Path]:
    """Of a style, a label map or weights. An array has none."""
    if is_stream(source):
        name = stream_name(source, "")
        return [Path(name)] if os.path.isfile(name) else []  # noqa: PTH113, which never raises.
    if not is_path(source):
        return [builtin_styles()[source].path] if is_builtin(source) else []
    if not os.path.isdir(source):  # noqa: PTH112, as Path("") is a folder.
        return [Path(source)]
    files = sorted(file for suffix in _WEIGHTS_SUFFIXES for file in Path(source).glob(f"*{suffix}"))
    with suppress(InputError):  # Whoever opens the folder knows better what it lacks.
        files += list_pictures(source)
    return files


def with_sources(settings: Settings, convert: Callable[[Any], Any]) -> dict[str, Any]:
    """The changed settings, with `convert` applied to each that is a picture or a file."""
    changed = settings.changed()
    names = [name for name in FILE_SETTINGS if name != "networks" or settings.networks != NO_NETWORKS]
    changed |= {name: convert(changed[name]) for name in names if name in changed}
    if settings.region_styles:
        changed["region_styles"] = {region: convert(style) for region, style in settings.region_styles.items()}
    return changed


def style_inputs(styles: Iterable[Any], settings: Settings) -> list[Path]:
    """Every file that is read besides the photos."""
    sources = list(styles)
    with_sources(settings, sources.append)
    return [file for source in sources for file in files_of(source)]
