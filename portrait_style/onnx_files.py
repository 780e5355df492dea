"""Reads a weights file whole, and tells whether it is still as it was exported.

Both need only the outline of protobuf's wire format. The `onnx` package is for training alone, and slow to import.
"""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from portrait_style.errors import InputError

# Field numbers from onnx.proto.
_GRAPH, _METADATA = 7, 14
_RAW_DATA, _EXTERNAL_DATA, _DATA_LOCATION = 9, 13, 14
_WAYS_TO_TENSORS = {
    "model": {_GRAPH: "graph"},
    "graph": {1: "node", 5: "tensor"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor"},
}
_VARINT, _SIZED = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}
_FINGERPRINT = re.compile(rb'"fingerprint": ?"([0-9a-f]{16})"')


def fingerprint_of(graph: bytes | memoryview) -> str:
    return hashlib.sha256(graph).hexdigest()[:16]


def read_model(path: Path) -> bytes:
    """The checked file, with any external data put back inside, so that it can also be sent elsewhere."""
    try:
        model = path.read_bytes()
        if not _matches_fingerprint(model):
            model = _with_data_inside(memoryview(model), "model", path)
            if _matches_fingerprint(model) is False:
                raise InputError(f"{path}: damaged or edited: these are not the weights that were exported")
        return model
    except OSError as error:
        culprit = "" if error.filename in (None, str(path)) else f"its data file {error.filename}: "
        raise InputError(f"{path}: {culprit}{error.strerror}") from None
    except (LookupError, ValueError):
        raise damaged(path) from None


def damaged(path: Path) -> InputError:
    return InputError(f"{path}: damaged, or not an ONNX weights file")


def _matches_fingerprint(model: bytes) -> bool | None:
    """None without one of the exporter's: a file that was edited on purpose has a name in its place."""
    fields = [(number, value) for number, value, _ in _fields(memoryview(model))]
    stated = _FINGERPRINT.search(b"".join(value for number, value in fields if number == _METADATA))
    return None if stated is None else stated[1].decode() == fingerprint_of(dict(fields)[_GRAPH])


def _with_data_inside(message: memoryview, kind: str, path: Path) -> bytes:
    if kind == "tensor":
        return _tensor_with_data(message, path)
    inner = _WAYS_TO_TENSORS[kind]
    return b"".join(
        _sized(number, _with_data_inside(value, inner[number], path)) if number in inner else whole
        for number, value, whole in _fields(message)
    )


def _tensor_with_data(tensor: memoryview, path: Path) -> bytes:
    kept: list[bytes | memoryview] = []
    place: dict[str, str] = {}
    for number, value, whole in _fields(tensor):
        if number == _EXTERNAL_DATA:
            key, text = (str(part, "utf-8") for _, part, _ in _fields(value))
            place[key] = text
        elif number != _DATA_LOCATION:
            kept.append(whole)
    if place:
        name = Path(place["location"])
        if name.anchor or ".." in name.parts:
            raise InputError(f"{path}: its data file {name} lies outside its folder")
        file, offset = path.parent / name, int(place.get("offset", 0))
        available = file.stat().st_size - offset
        length = int(place.get("length", available))
        if offset < 0 or not 0 <= length <= available:
            raise InputError(f"{path}: its data file {file} is cut short")
        with file.open("rb") as data:
            data.seek(offset)
            kept.append(_sized(_RAW_DATA, data.read(length)))
    return b"".join(kept)


def _fields(message: memoryview) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Each field's number, its value, and all its bytes."""
    end = 0
    while end < len(message):
        start = end
        key, value_start = _read_varint(message, start)
        if key & 7 == _VARINT:
            end = _read_varint(message, value_start)[1]
        elif key & 7 == _SIZED:
            size, value_start = _read_varint(message, value_start)
            end = value_start + size
        else:
            end = value_start + _FIXED_SIZES[key & 7]
        if key < 8 or end > len(message):
            raise ValueError("not a protobuf message")
        yield key >> 3, message[value_start:end], message[start:end]


def _read_varint(message: memoryview, start: int) -> tuple[int, int]:
    value = 0
    for count in range(10):
        value |= (message[start + count] & 127) << 7 * count
        if message[start + count] < 128:
            return value, start + count + 1
    raise ValueError("not a varint")


def _sized(number: int, value: bytes) -> bytes:
    head, size = [number << 3 | _SIZED], len(value)
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + value
