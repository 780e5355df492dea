import pytest

from portrait_style.errors import SettingError
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.variants import read_variants


def variants(*texts, **changes):
    plan = Plan(**{"photos": "p", "exemplars": "e", "references": "r", "variant": texts} | changes)
    return {(variant.settings.engine, variant.name): variant for variant in read_variants(plan)}


def test_a_list_of_values_is_a_series_and_the_other_engine_keeps_its_default():
    found = variants("paper preset=paper strength=0,0.5 guide-weights.position=0 guide_weights.tone=2", seed=3)
    assert list(found) == [("exemplar", "paper-0"), ("exemplar", "paper-0.5"), ("gan", "default")]
    last = found["exemplar", "paper-0.5"]
    assert last.series == "paper"
    weights = {"position": 0, "tone": 2}
    assert last.settings.changed() == {"preset": "paper", "strength": 0.5, "seed": 3, "guide_weights": weights}


def test_the_engine_follows_from_the_settings_or_the_folders():
    assert variants("mine weights='my runs/a,b.onnx'")["gan", "mine"].settings.weights == "my runs/a,b.onnx"
    assert list(variants("half strength=0.5", exemplars=None)) == [("gan", "half")]


@pytest.mark.parametrize(
    ("written", "path"),
    [
        (r"C:\runs\new#1\gan.onnx", r"C:\runs\new#1\gan.onnx"),
        (r'"\\server\my runs\gan.onnx"', r"\\server\my runs\gan.onnx"),
    ],
)
def test_a_windows_path_keeps_its_backslashes(written, path):
    assert variants(f"mine weights={written} skin=reference")["gan", "mine"].settings.weights == path


def test_a_rival_may_share_its_name_with_a_method_of_the_other_engine():
    assert ("exemplar", "mine") in variants("mine strength=0.2", compare={"gan:mine": "d"})


@pytest.mark.parametrize(
    ("texts", "changes", "complaint"),
    [
        (["a strength"], {}, "NAME SETTING=VALUE"),
        (["a strenght=1"], {}, "did you mean strength"),
        (["a strength=much"], {}, "must be a number"),
        (["a strength=2"], {}, "variant a: strength"),
        (["a guide_weights=1"], {}, "guide_weights.GUIDE"),
        (["a frame=face"], {}, "same for all"),
        (["../a"], {}, "cannot name"),
        (["a", "A"], {}, "two methods"),
        ([], {"compare": {"default": "d"}}, "two methods"),
        ([], {"compare": {"a": "d", "gan:A": "e"}}, "two methods"),
        ([], {"compare": {"gann:a": "d"}}, "did you mean gan"),
        ([], {"compare": {"gan:a": "d"}, "references": None}, "needs --references"),
        (["a skin=reference"], {"references": None}, "needs --references"),
        ([], {"references": None, "exemplars": None}, "or both"),
        ([], {"skip": ("fids",)}, "did you mean fid"),
        ([], {"pairs": 0}, "pairs must be"),
    ],
)
def test_a_wrong_call_is_explained(texts, changes, complaint):
    with pytest.raises(SettingError, match=complaint):
        variants(*texts, **changes)
