"""The page's controls follow `Settings`."""

import dataclasses

import numpy as np
import pytest

import portrait_style as ps
from portrait_style import settings
from portrait_style.engines import ENGINES
from portrait_style.web import catalogue
from portrait_style.web.fields import PLAIN_FIELDS


def controls(engine):
    [listed] = (one for one in catalogue.catalogue(1)["engines"] if one["name"] == engine)
    return {control["name"]: control for control in listed["controls"]}


def test_each_engine_has_its_own_settings_and_none_of_the_machine():
    painting, anime = controls("exemplar"), controls("gan")
    assert painting.keys() >= {"strength", "brush", "colours", "frame", "background", "preset"}
    assert anime.keys() >= {"strength", "skin", "frame", "background", "blend_with", "blend"}
    assert not painting.keys() & {"skin", "blend", "threads", "device", "appearance_layer", "vgg", "networks"}
    assert not anime.keys() & {"brush", "preset", "weights"}
    assert painting["background"]["shared"] and not painting["strength"]["shared"]


def test_a_new_choice_or_a_moved_setting_appears_by_itself(monkeypatch):
    monkeypatch.setitem(settings.CHOICES, "background", (*settings.CHOICES["background"], "soft-blur"))
    options = tuple(name for name in ENGINES["exemplar"].options if name != "brush")
    monkeypatch.setitem(ENGINES, "exemplar", dataclasses.replace(ENGINES["exemplar"], options=options))
    anime = controls("gan")
    assert anime["background"]["choices"][-1] == {"value": "soft-blur", "title": "Soft blur"}
    assert (anime["brush"]["low"], anime["brush"]["high"], anime["brush"]["default"]) == (0.25, 4, 1)


@pytest.mark.parametrize("engine", catalogue.catalogue(1)["engines"], ids=lambda engine: engine["name"])
def test_a_control_starts_at_the_value_that_the_engine_uses(engine, portrait):
    shown = {one["name"]: one["default"] for one in engine["controls"] if one["name"] in PLAIN_FIELDS}
    assert shown["strength"] is not None and shown["frame"] in engine["frames"]
    stylizer = ps.Stylizer(engine["styles"][0]["name"], engine["name"], size=96)
    assert np.array_equal(stylizer(portrait), stylizer(portrait, **shown))
