"""The forms of the HTTP API: what each may hold, as OpenAPI says it and as it is read."""

import math
import tempfile
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from starlette.datastructures import FormData, UploadFile

from portrait_style.errors import InputError, SettingError
from portrait_style.parsing.points import read_points
from portrait_style.settings import STYLED_REGIONS, unknown
from portrait_style.web.fields import FIELDS, PLAIN_FIELDS, Field, builtin_name, plain_settings
from portrait_style.web.uploads import Upload, base_name

BINARY = {"type": "string", "format": "binary"}


@dataclass(frozen=True)
class FileField:
    description: str
    takes: typing.Literal["picture", "pictures", "points", "style"] = "picture"

    def schema(self) -> dict[str, Any]:
        shapes: dict[str, dict[str, Any]] = {
            "pictures": {"type": "array", "items": BINARY},
            "style": {"anyOf": [{"type": "string"}, BINARY]},
        }
        return shapes.get(self.takes, BINARY) | {"description": self.description}

    def read(self, name: str, value: str | UploadFile) -> Any:
        """What the library takes, and never the client's text as a path."""
        if isinstance(value, str):
            if self.takes == "style":
                return builtin_name(value)
            raise InputError(f"{name} must be a file, not text; with curl, write -F {name}=@FILE")
        with value.file:  # Closing deletes it.
            upload = Upload(base_name(value.filename or name), value.file.read())
        return _points_in(upload) if self.takes == "points" else upload.open()


def _points_in(upload: Upload) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.json")
        path.write_bytes(upload.content)
        try:
            return read_points(path)
        except InputError as error:
            raise InputError(str(error).replace(str(path), upload.name)) from None


PHOTO = {"photo": FileField("The photo, in any format that the command reads.")}
POINTS = {"points": FileField("The photo's own landmarks, as `parse --save-points` writes them.", "points")}
CORRECTIONS = POINTS | {
    "labels": FileField("The photo's corrected regions, as /api/parse gives them."),
    "retakes": FileField("Masks of the photo. The white area of each gets another take.", "pictures"),
}
STYLE = {"style": FileField("A built-in style's name, or a picture or a .style file.", "style")}
# The settings that take a file. Any other that is not plain stays out of reach.
FILE_SETTINGS = {
    "blend_with": FileField(FIELDS["blend_with"].description, "style"),
    "style_labels": FileField(FIELDS["style_labels"].description),
    "style_points": FileField(FIELDS["style_points"].description, "points"),
}
REGION_STYLES = {
    f"region_styles.{region}": FileField(f"Exemplar: another style for the {region}.", "style")
    for region in STYLED_REGIONS
}


@dataclass(frozen=True)
class Form:
    files: Mapping[str, FileField]
    settings: tuple[str, ...]
    formats: tuple[str, ...]  # The first is the default.
    required: tuple[str, ...]

    def request_body(self) -> dict[str, Any]:
        properties = {name: field.schema() for name, field in self.files.items()}
        properties |= {name: _schema(PLAIN_FIELDS[name]) for name in self.settings}
        properties["format"] = {"type": "string", "enum": list(self.formats), "default": self.formats[0]}
        schema = {"type": "object", "properties": properties, "required": self.required, "additionalProperties": False}
        return {"required": True, "content": {"multipart/form-data": {"schema": schema}}}

    def read(self, data: FormData) -> tuple[dict[str, Any], dict[str, Any], str]:
        """The files, the plain settings and the format. An empty field counts as left out."""
        for name in self.required:
            if not data.get(name):
                raise InputError(f"{name} is missing; the request must be multipart/form-data, as curl -F sends it")
        files, texts = {}, {}
        for name in data:
            values = [value for value in data.getlist(name) if value != ""]
            repeats = self._repeats(name)
            if len(values) > 1 and not repeats:
                raise SettingError(f"{name} is given {len(values)} times, and takes one value")
            if values and name in self.files:
                read = [self.files[name].read(name, value) for value in values]
                files[name] = read if repeats else read[0]
            elif values:
                self._check_text(name, values)
                texts[name] = values if repeats else values[0]
        chosen = texts.pop("format", self.formats[0])
        if chosen not in self.formats:
            raise SettingError(unknown("format", chosen, self.formats))
        return files, plain_settings(texts), str(chosen)

    def _repeats(self, name: str) -> bool:
        if name in self.files:
            return self.files[name].takes == "pictures"
        return name in FIELDS and typing.get_origin(FIELDS[name].kind) is tuple

    def _check_text(self, name: str, values: list[str | UploadFile]) -> None:
        if name in FIELDS and not FIELDS[name].plain:
            return  # `plain_settings` says why not.
        if name not in (*self.settings, "format"):
            raise SettingError(unknown("field", name, [*self.files, *self.settings, "format"]))
        if not all(isinstance(value, str) for value in values):
            raise SettingError(f"{name} must be text, not a file")


def _schema(field: Field) -> dict[str, Any]:
    schema = TypeAdapter(field.kind).json_schema() | {"description": field.description}
    if field.choices:
        schema["enum"] = field.choices
    if field.limits:
        limits = zip(("minimum", "maximum"), field.limits, strict=True)
        schema |= {key: limit for key, limit in limits if math.isfinite(limit)}
    # The engine's default depends on the style.
    return schema if field.default in (None, ()) or field.name == "engine" else schema | {"default": field.default}
