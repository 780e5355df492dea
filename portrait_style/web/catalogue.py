"""What the page offers. It is worked out from `Settings` and the engines' table, so a new setting gets a control."""

import math
import re
from typing import Any

from portrait_style.engines import ENGINES
from portrait_style.errors import SettingError
from portrait_style.parsing.regions import PALETTE, Region
from portrait_style.settings import Settings
from portrait_style.styles import DEMO_PHOTO, builtin_styles
from portrait_style.styles.files import SUFFIX
from portrait_style.web.fields import FIELDS, PLAIN_FIELDS, Field

EXAMPLE_NAME = f"example{DEMO_PHOTO.suffix}"
SIZES = (512, 1024, 2048, 4096, 8192)
FORMAT_TITLES = {"png": "PNG", "jpg": "JPEG", "webp": "WebP", "tif": "TIFF", "avif": "AVIF"}

# Only where the name itself would not do.
ENGINE_TITLES = {"exemplar": "Painting", "gan": "Anime"}
SETTING_TITLES = {"brush": "Brush size", "preset": "Method", "dpi": "Print resolution (DPI)"}
CHOICE_TITLES = {"photo": "Photo's", "artwork": "Artwork's", "sitter": "Sitter's", "reference": "Style's"}
OWN_CHOICE_TITLES = {("frame", "photo"): "Whole photo", ("preset", "paper"): "As published"}

# The page has tools of its own for some settings, and others are about the machine, not the picture.
WITHOUT_CONTROL = ("engine", "seed", "size", "faces", *Settings().parsing)
RARE = ("preset", "dpi", "blend_with", "blend")
NEEDS = {"blend": "blend_with"}


def engine_title(engine: str) -> str:
    return ENGINE_TITLES.get(engine, _title(engine))


def setting_title(setting: str) -> str:
    return SETTING_TITLES.get(setting, _title(setting))


def catalogue(upload_limit: int) -> dict[str, Any]:
    controls = {engine: _controls(engine) for engine in ENGINES}
    # A control that every engine has alike keeps its value from one to the next.
    shared = [one for one in next(iter(controls.values())) if all(one in some for some in controls.values())]
    return {
        "engines": [
            _engine(engine) | {"controls": [one | {"shared": one in shared} for one in some]}
            for engine, some in controls.items()
        ],
        "regions": [
            {"value": region.value, "title": _title(region.name), "colour": f"#{PALETTE[region].tobytes().hex()}"}
            for region in Region
        ],
        "firstRegion": Region.HAIR.value,
        "sizes": [{"value": None, "title": "Full size"}, *({"value": size, "title": f"{size} px"} for size in SIZES)],
        "formats": [{"value": suffix, "title": title} for suffix, title in FORMAT_TITLES.items()],
        "uploadLimit": upload_limit,
        "styleSuffix": SUFFIX,
        "example": EXAMPLE_NAME,
    }


def _engine(engine: str) -> dict[str, Any]:
    frames = {
        frame: Settings(engine=engine, frame=frame) for frame in _allowed(engine, "frame", FIELDS["frame"].choices)
    }
    return {
        "name": engine,
        "title": engine_title(engine),
        "styles": _styles(engine),
        "frames": {frame: {"avatar": one.avatar} for frame, one in frames.items()},
        "followsArtwork": "style_labels" in ENGINES[engine].options,
    }


def _styles(engine: str) -> list[dict[str, str]]:
    return [
        {"name": style.name, "title": _title(style.name), "description": style.description}
        for style in builtin_styles().values()
        if style.engine == engine
    ]


def _controls(engine: str) -> list[dict[str, Any]]:
    """Sliders first."""
    fields = [field for field in PLAIN_FIELDS.values() if field.name not in WITHOUT_CONTROL]
    controls = [_control(field, engine) | kind for field in fields if (kind := _kind(field, engine))]
    if "blend_with" in ENGINES[engine].options:
        others = [{"value": style["name"], "title": style["title"]} for style in _styles(engine)]
        choices = [{"value": None, "title": "Nothing"}, *others]
        controls.append(_control(FIELDS["blend_with"], engine) | {"choices": choices})
    return sorted(controls, key=lambda one: (one["needs"] is not None, "choices" in one))


def _control(field: Field, engine: str) -> dict[str, Any]:
    hint = re.sub(r"^\w+: | *\[.*\]$", "", field.description)
    return {
        "name": field.name,
        "title": setting_title(field.name),
        "hint": hint[:1].upper() + hint[1:],
        "default": _default(field, engine),
        "rare": field.name in RARE,
        "needs": NEEDS.get(field.name),
    }


def _kind(field: Field, engine: str) -> dict[str, Any] | None:
    """Its choices or its range, if the engine leaves anything to choose."""
    if field.kind is bool or field.choices:
        values = _allowed(engine, field.name, field.choices or [False, True])
        if len(values) < 2:
            return None
        automatic = [None] if _default(field, engine) is None else []
        return {"choices": [{"value": value, "title": _choice_title(field, value)} for value in automatic + values]}
    if field.limits and math.isfinite(field.limits[1]) and len(_allowed(engine, field.name, field.limits)) == 2:
        low, high = field.limits
        return {"low": low, "high": high, "step": 1 if field.kind is int or high - low > 20 else 0.05}
    return None


def _allowed(engine: str, setting: str, values: Any) -> list[Any]:
    def allows(value: Any) -> bool:
        try:
            Settings().replace(engine=engine, **{setting: value})
        except SettingError:
            return False
        return True

    return list(filter(allows, values))


def _default(field: Field, engine: str) -> Any:
    """One that differs by engine is in the engines' table, or in the description as `[engine: value, …]`."""
    if field.default is not None:
        return field.default
    if hasattr(ENGINES[engine], field.name):
        return getattr(ENGINES[engine], field.name)
    stated = re.search(rf"\[.*\b{engine}: ([\w.]+)[,\]]", field.description)
    return field.read(stated[1]) if stated else None


def _choice_title(field: Field, value: Any) -> str:
    if not isinstance(value, str):
        return {None: "Auto", False: "Off", True: "On"}[value]
    return OWN_CHOICE_TITLES.get((field.name, value)) or CHOICE_TITLES.get(value, _title(value))


def _title(name: str) -> str:
    return re.sub("[_-]", " ", name).capitalize()
