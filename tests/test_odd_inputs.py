"""Any artwork, face and labels that pass the readers must paint."""

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import portrait_style as ps
from portrait_style.images import Picture
from portrait_style.parsing.geometry import Frame

sides = st.sampled_from([1, 2, 7, 33, 150])


def odd_portrait(draw, template, with_face):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    height, width = draw(sides), draw(sides)
    rgb = random.integers(0, draw(st.sampled_from([1, 256])), (height, width, 3), np.uint8)
    alpha = draw(st.sampled_from([None, None, np.zeros((height, width), np.uint8), rgb[..., 0].copy()]))
    labels = random.choice(draw(st.lists(st.sampled_from(ps.Region), min_size=1, max_size=5)), (4, 4)).astype(np.uint8)
    place = Frame(*random.uniform(-0.3, 1.3, 2) * (width, height), draw(st.sampled_from([3, 40, 400])), random.normal())
    face = template.moved(template.frame.to_crop(64)).moved(place.to_picture(64))
    return ps.Portrait(Picture(rgb, alpha), (face,) * with_face, known_labels=labels)


@settings(max_examples=50, deadline=None, derandomize=True, database=None, phases=[Phase.generate])
@given(st.data())
def test_odd_pictures_paint(portrait, data):
    draw, template = data.draw, portrait.faces[0]
    photo = odd_portrait(draw, template, True)
    options = {
        "frame": draw(st.sampled_from(["photo", "face"])),
        "size": draw(st.sampled_from([16, 90])),
        "background": draw(st.sampled_from(["paint", "keep", "clear"])),
        "strength": draw(st.sampled_from([0, 1])),
    }
    if draw(st.integers(0, 4)):
        options |= {
            "style": odd_portrait(draw, template, draw(st.booleans())),
            "preset": draw(st.sampled_from(["default", "paper"])),
            "brush": draw(st.sampled_from([0.25, 1, 4])),
            "colours": draw(st.sampled_from(["sitter", "artwork", "photo"])),
        }
    else:
        options |= {"style": "azure", "engine": "gan"}
    assert max(ps.stylize(photo, **options).size) == options["size"]
