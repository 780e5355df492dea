from types import SimpleNamespace

import numpy as np
import pytest

from portrait_style.evaluation import summary


def test_a_fault_that_only_dark_skin_meets_shows_under_its_tone():
    def rows(**by_tone):
        return [
            {"photo": f"{tone}{index}", "style": "s", "tone": tone} | figures
            for tone, figures in by_tone.items()
            for index in range(2)
        ]

    found = summary.summarise(
        rows(light={"distance": 0.2, "lips_kept": 1}, dark={"distance": 0.8, "lips_kept": 0}),
        rows(light={"distance": 0.2}, dark={"distance": 0.3}),
        rows(light={"avatar_likeness": 1}, dark={"avatar_likeness": 0}),
    )
    values = {tone: {name: one[name]["value"] for name in one} for tone, one in found["by_tone"].items()}
    assert values == {
        "dark": {"distance": 0.8, "lips_kept": 0, "avatar_likeness": 0},
        "light": {"distance": 0.2, "lips_kept": 1, "avatar_likeness": 1},
    }
    changes = {tone: one["distance"]["value"] for tone, one in found["against_first_by_tone"].items()}
    assert changes == pytest.approx({"dark": 0.5, "light": 0})


def test_each_tones_avatars_are_set_against_all_real_anime(monkeypatch):
    monkeypatch.setattr(summary, "skin_tone", str)
    real, features = np.random.default_rng(0).normal(size=(2, 40, 4))
    features[::2] += 3
    photos = [SimpleNamespace(name=str(index), portrait=("dark", "light")[index % 2]) for index in range(40)]
    found = summary.distances_by_tone(real, features, photos)
    assert found["dark"]["fid"]["value"] > 30 > 2 > found["light"]["fid"]["value"]
    assert found["dark"]["kid"]["n"] == 20
