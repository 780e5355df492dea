"""Figures with their sample counts and 95% confidence intervals.

Outputs of one photo are not independent, so each function takes the photo behind each value as its group.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypedDict

import numpy as np
from scipy.special import bdtr, stdtrit

_Z = 1.959964
_MOST_FOLDS = 500

Values = Sequence[float] | np.ndarray
Groups = Sequence[Any] | np.ndarray


class Estimate(TypedDict):
    value: float
    low: float | None  # None where the samples are too few.
    high: float | None
    n: int


def estimate(value: float, n: int, low: float | None = None, high: float | None = None) -> Estimate:
    low, high = (None if end is None else float(end) for end in (low, high))
    return Estimate(value=float(value), low=low, high=high, n=n)


def describe(figure: Estimate, form: str) -> tuple[str, str]:
    """The value in the format `form`, and its interval with its count."""
    interval = "" if figure["low"] is None else f"{figure['low']:{form}} to {figure['high']:{form}}, "
    return f"{figure['value']:{form}}", f"{interval}n = {figure['n']}"


def folds(groups: Groups, most: int) -> np.ndarray:
    """For each value, one of at most `most` numbers. A group stays together."""
    return np.unique(np.asarray(groups), return_inverse=True)[1] % most


def jackknife(value: float, n: int, without_each: Values) -> Estimate:
    """Student's interval about `value`, from the same figure with each fold left out in turn."""
    count = len(without_each)
    if count < 2:
        return estimate(value, n)
    reach = float(stdtrit(count - 1, 0.975) * math.sqrt((count - 1) * np.var(without_each)))
    return estimate(value, n, value - reach, value + reach)


def mean(values: Values, groups: Groups) -> Estimate:
    values, fold = np.asarray(values, float), folds(groups, _MOST_FOLDS)
    without_each = [values[fold != index].mean() for index in range(fold.max() + 1)] if fold.any() else []
    return jackknife(values.mean(), len(values), without_each)


def share(values: Values, groups: Groups) -> Estimate:
    """The mean of values from 0 to 1, with Wilson's interval, which stays wide when all are 1."""
    value, count = float(np.mean(values)), len(set(groups))
    middle = value * count + _Z**2 / 2
    reach = _Z * math.sqrt(count * value * (1 - value) + _Z**2 / 4)
    low, high = ((middle + sign * reach) / (count + _Z**2) for sign in (-1, 1))
    return estimate(value, len(values), max(low, 0.0), min(high, 1.0))


def correlation(made: Values, given: Values, groups: Groups) -> Estimate | None:
    """Pearson's, with Fisher's interval. It is 0 if `made` never varies, and None with under four groups."""
    count = len(set(groups))
    if count < 4 or not np.ptp(given):
        return None
    value = float(np.corrcoef(made, given)[0, 1]) if np.ptp(made) else 0.0
    middle, reach = math.atanh(np.clip(value, -0.999999, 0.999999)), _Z / math.sqrt(count - 3)
    return estimate(value, len(made), math.tanh(middle - reach), math.tanh(middle + reach))


def median(values: Values) -> Estimate:
    """Between two order statistics, which takes at least six values."""
    ordered, count = np.sort(values), len(values)
    outside = int((bdtr(np.arange(count), count, 0.5) <= 0.025).sum())
    ends = (ordered[outside - 1], ordered[-outside]) if outside else (None, None)
    return estimate(np.median(ordered), count, *ends)


def between_sets(
    distance: Callable[[np.ndarray, np.ndarray], float], a: np.ndarray, groups: Groups, b: np.ndarray
) -> Estimate:
    """FID or KID, with a tenth of both sets left out in turn. The interval shows noise, and not FID's bias."""
    count = min(10, len(set(groups)), len(b))
    fold_a, fold_b = folds(groups, count), np.arange(len(b)) % count
    turns = range(count if count >= 3 else 0)
    return jackknife(distance(a, b), len(a), [distance(a[fold_a != turn], b[fold_b != turn]) for turn in turns])
