"""Refuses what the kernels could not take, in words that name the input."""

import math
from numbers import Integral, Real

import numpy as np

from portrait_style.errors import InputError, SettingError

MAX_SIDE = 32_000  # A match is two 16-bit coordinates.
MAX_PATCH_SIZE = 255  # A column of a vote is summed in 16 bits.
MAX_STYLE_CHANNELS = 8
MAX_GUIDE_CHANNELS = 128  # OpenCV's limit.


def check_whole(name: str, value: object, lowest: int, highest: float = math.inf) -> None:
    if not isinstance(value, Integral) or not lowest <= int(value) <= highest:
        span = f"of at least {lowest}" if highest == math.inf else f"from {lowest} to {highest}"
        raise SettingError(f"{name} must be a whole number {span}, not {value!r}")


def check_number(name: str, value: object, highest: float = math.inf) -> None:
    if not isinstance(value, Real) or not math.isfinite(value) or not 0 <= float(value) <= highest:
        span = "of at least 0" if highest == math.inf else f"from 0 to {highest:g}"
        raise SettingError(f"{name} must be a finite number {span}, not {value!r}")


def check_painting(patch_size: int, vote: str) -> None:
    check_whole("the patch size", patch_size, 3, MAX_PATCH_SIZE)
    if patch_size % 2 == 0:
        raise SettingError(f"the patch size must be odd, not {patch_size}")
    if vote not in ("average", "contrast"):
        raise SettingError(f'the vote must be "average" or "contrast", not {vote!r}')


def _describe(value: object) -> str:
    return f"{value.dtype} of shape {value.shape}" if isinstance(value, np.ndarray) else type(value).__name__


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]}"


def check_sides(name: str, shape: tuple[int, ...]) -> None:
    if not 1 <= min(shape[:2]) <= max(shape[:2]) <= MAX_SIDE:
        raise InputError(f"{name} is {_size(shape)}; each side must be from 1 to {MAX_SIDE:,} pixels")


def check_same_size(name: str, shape: tuple[int, ...], other_name: str, other_shape: tuple[int, ...]) -> None:
    if shape[:2] != other_shape[:2]:
        raise InputError(f"{name} is {_size(shape)} but {other_name} is {_size(other_shape)}; they must be equal")


def as_picture(name: str, picture: object, max_channels: int) -> np.ndarray:
    """As contiguous (H, W, C)."""
    if not isinstance(picture, np.ndarray) or picture.dtype != np.uint8 or picture.ndim not in (2, 3):
        raise InputError(f"{name} must be a uint8 array of shape (H, W) or (H, W, C), not {_describe(picture)}")
    check_sides(name, picture.shape)
    channels = np.atleast_3d(picture).shape[2]
    if not 1 <= channels <= max_channels:
        raise InputError(f"{name} has {channels} channels; it may have from 1 to {max_channels}")
    return np.ascontiguousarray(picture).reshape(*picture.shape[:2], channels)


def check_amounts(name: str, values: object) -> np.ndarray:
    """A map of numbers of at least 0."""
    if not isinstance(values, np.ndarray) or values.dtype.kind not in "buif" or values.ndim != 2 or not values.size:
        raise InputError(f"{name} must be an array of numbers of shape (H, W), not {_describe(values)}")
    if not 0 <= float(values.min()) <= float(values.max()) <= 1e30:
        raise InputError(f"{name} holds a value that is negative, NaN or above 1e30")
    return values


def check_map(name: str, values: object, other_name: str, shape: tuple[int, ...]) -> None:
    """One amount for each pixel."""
    check_same_size(name, check_amounts(name, values).shape, other_name, shape)


def pack_field(name: str, field: object, style_shape: tuple[int, ...]) -> np.ndarray:
    """(H, W, 2) of x and y as the kernels' matches, each moved to the nearest pixel of the style."""
    if not isinstance(field, np.ndarray) or field.dtype.kind not in "uif" or field.shape[2:] != (2,):
        raise InputError(f"{name} must be an array of numbers of shape (H, W, 2), not {_describe(field)}")
    check_sides(name, field.shape)
    if field.dtype.kind == "f":
        if not np.isfinite(field).all():
            raise InputError(f"{name} holds NaN or infinity")
        field = np.rint(field, dtype=np.promote_types(field.dtype, np.float32))
    x, y = (field[..., axis].clip(0, style_shape[1 - axis] - 1).astype(np.int32, order="C") for axis in (0, 1))
    return y << 16 | x
