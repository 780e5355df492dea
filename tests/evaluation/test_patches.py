import numpy as np
import pytest

from portrait_style.evaluation.patches import completeness, energy, sharpness

STYLE, GUIDE = np.random.default_rng(0).integers(0, 100, (2, 120, 90, 3), np.uint8)


def test_energy_weighs_colours_and_guides():
    assert energy(STYLE, STYLE, [(GUIDE, GUIDE, 4)], samples=50) == 0
    assert energy(STYLE + 3, STYLE, [(GUIDE, GUIDE + 2, 4)], samples=50) == pytest.approx(5)  # √(3² + 4·2²)


def test_completeness_notices_what_the_output_leaves_out():
    assert completeness(np.tile(STYLE, (2, 1, 1)), STYLE, samples=50) == 0
    assert completeness(STYLE[:40], STYLE, samples=50) > 10


def test_sharpness_is_relative_to_the_style():
    assert sharpness(STYLE * 2, STYLE) == pytest.approx(2)
