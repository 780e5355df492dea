"""A head from the side, made by turning the sitter's landmarks."""

import numpy as np
import pytest

import portrait_style as ps
from portrait_style import Region
from portrait_style.gan.draft.head import Head
from portrait_style.gan.draft.profile import in_profile
from portrait_style.gan.draft.sheet import Sheet


def turned(face, degrees):
    head = Head.of(face)
    x, y = head.points.T
    depth = 0.9 * np.sqrt((1 - (x / np.abs(x).max()) ** 2).clip(0))
    depth[27:36] += (0.05, 0.15, 0.25, 0.35, 0.1, 0.15, 0.2, 0.15, 0.1)
    angle = np.radians(degrees)
    return ps.Face(head.to_pixels(np.column_stack([x * np.cos(angle) + (depth - 0.7) * np.sin(angle), y])))


@pytest.mark.parametrize(("degrees", "facing"), [(-70, -1), (-25, 0), (0, 0), (25, 0), (70, 1)])
def test_only_a_head_from_the_side_is_in_profile(degrees, facing, portrait):
    assert Head.of(turned(portrait.faces[0], degrees)).facing == facing


@pytest.mark.parametrize("degrees", [-70, 70])
@pytest.mark.parametrize("parsed_to", [-0.2, 0.4])
def test_a_profile_has_a_nose_wherever_the_parser_ends_the_face(degrees, parsed_to, portrait):
    head, shape = Head.of(turned(portrait.faces[0], degrees)), portrait.rgb.shape[:2]
    x, y = head.grid(np.s_[0 : shape[0], 0 : shape[1]])
    ahead = (x - head.points[51, 0]) * head.facing
    parsed = np.uint8(Region.SKIN) * (ahead < parsed_to)
    skin = in_profile(parsed, head, Sheet(np.zeros((*shape, 3), np.float32), np.zeros(shape, np.float32))) > 0
    bridge, nose, lip = (ahead[skin & (np.abs(y - head.points[one, 1]) < 0.07)].max() for one in (27, 30, 51))
    assert nose > max(bridge, lip) + 0.1 and abs(lip) < 0.15


@pytest.mark.parametrize(("degrees", "eyes"), [(0, 2), (70, 1), (-70, 1)])
def test_a_profile_shows_one_eye(degrees, eyes, photo, portrait, monkeypatch):
    from portrait_style.gan.draft import eyes as drawing

    drawn, paint = [], drawing.painted_eye
    monkeypatch.setattr(drawing, "painted_eye", lambda *given: drawn.append(given) or paint(*given))
    ps.stylize(photo, "mint", engine="gan", size=128, points=turned(portrait.faces[0], degrees).landmarks)
    assert len(drawn) == eyes
