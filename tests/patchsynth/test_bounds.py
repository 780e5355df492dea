"""Any shapes and options, down to 1×1. The test runs this file as a script, with Numba's bounds checks on."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portrait_style.patchsynth import Effort, Guide, InitialField, Schedule, synthesize_with_field, vote
from portrait_style.patchsynth.planes import Plane
from portrait_style.patchsynth.voting import Voter
from portrait_style.threads import Workers

sides = st.integers(1, 4) | st.integers(1, 70)
shapes = st.tuples(sides, sides)
weights = st.sampled_from([0, 1e-300, 0.3, 1, 3500, 1e300])
efforts = st.builds(
    Effort,
    st.integers(0, 2),
    st.integers(0, 2),
    st.none() | st.integers(1, 10**6),
    st.none() | st.floats(0, 3),
    st.floats(0, 1),
    stride=st.integers(1, 10),
)
schedules = st.builds(Schedule, st.tuples(efforts, efforts), st.none() | st.integers(1, 9), st.integers(0, 300))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data(), shapes, shapes, st.integers(1, 8), st.sampled_from([3, 5, 7, 17]), st.integers(0, 2**70))
def any_job_stays_inside_its_arrays(data, source, target, channels, patch_size, seed):
    draw, random = data.draw, np.random.default_rng(seed)
    style = random.integers(0, 256, (*source, channels), np.uint8)
    guides = [
        Guide(*(random.integers(0, 256, (*shape, count), np.uint8) for shape in (source, target)), draw(weights))
        for count in draw(st.lists(st.sampled_from([1, 2, 3, 5, 24]), min_size=1, max_size=3))
    ]
    mask = random.random(source) < draw(st.sampled_from([0, 0.5, 0.98, 1]))
    mask.flat[random.integers(mask.size)] = True
    wild = random.integers(-100, 200, (*draw(shapes), 2)).astype(draw(st.sampled_from(["i1", "u1", "i8", "f2", "f8"])))
    kind = draw(st.sampled_from(["average", "contrast"]))
    result = synthesize_with_field(
        style,
        guides,
        draw(weights),
        patch_size,
        draw(weights),
        seed,
        vote=kind,
        source_mask=mask,
        guidance=random.random(target) * draw(st.sampled_from([0, 1, 1e20])) if draw(st.booleans()) else None,
        schedule=draw(st.none() | schedules),
        initial=draw(st.none() | st.builds(InitialField, st.just(wild), st.integers(0, 5), st.none() | shapes)),
    )
    assert result.picture.shape == (*target, channels)
    assert result.field.min() >= 0
    assert mask[result.field[..., 1], result.field[..., 0]].all()
    assert vote(style, wild, patch_size, vote=kind).shape == (*wild.shape[:2], channels)


def vector_loads_are_checked_too():
    style = Plane((1, 1), 1, 3)
    style.padded = np.zeros((3, 3, 1), np.uint8)  # Without its spare columns.
    with pytest.raises(IndexError):
        Voter(style, (1, 1), "average", Workers(1)).paint(np.zeros((1, 1), np.int32))


def test_no_kernel_indexes_outside_its_arrays(tmp_path):
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    command = [sys.executable, "-W", "error::RuntimeWarning", __file__]
    run = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


if __name__ == "__main__":
    vector_loads_are_checked_too()
    any_job_stays_inside_its_arrays()
