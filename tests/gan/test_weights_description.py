import json

import numpy as np
import onnx
import pytest

import portrait_style as ps
from portrait_style.runtime import METADATA_KEY, shipped_weights


@pytest.fixture
def draw(portrait, tmp_path):
    """Draws with the shipped generator, whose file says only `facts` of its training."""

    def with_facts(**facts):
        model = onnx.load(shipped_weights("gan"))
        description = json.loads({entry.key: entry.value for entry in model.metadata_props}[METADATA_KEY])
        description = {key: description[key] for key in description.keys() - {"reshaped", "own_reference_gamma"}}
        onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(description | facts)})
        onnx.save(model, weights := tmp_path / f"{len([*tmp_path.iterdir()])}.onnx")
        return np.array(ps.stylize(portrait, "raven", "gan", weights=weights, size=128, strength=0.5))

    return with_facts


def test_the_warp_and_the_recipe_are_the_files_to_say_and_an_older_file_keeps_its_own(draw):
    older = draw()
    assert np.array_equal(draw(reshaped=True, own_reference_gamma=0.8), older)
    assert not np.array_equal(draw(reshaped=False), older)
    assert not np.array_equal(draw(own_reference_gamma=1), older)
