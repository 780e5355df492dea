import numpy as np
import pytest

from portrait_style import Region
from portrait_style.parsing.segment import region_probabilities

SKIN, TRESS, WALL = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def short_sighted_parser(from_afar):
    """Reads each colour as its region, but takes hair for something else where the face is small in its view."""

    def parser(batch):
        skin, tress = batch[0, :2, 2::4, 2::4] > 0.75
        regions = np.select([skin, tress], [Region.SKIN, Region.HAIR if skin.mean() > 0.02 else from_afar])
        parser.looks += 1
        return [(np.eye(7, dtype=np.float32)[regions].transpose(2, 0, 1) * 12)[None]]

    parser.looks = 0
    return parser


@pytest.mark.parametrize(("from_afar", "looks"), [(Region.HAIR, 3), (Region.CLOTH, 4)])
def test_long_hair_is_followed_where_the_wider_views_take_it_for_cloth(from_afar, looks, portrait):
    face = portrait.faces[0].moved(np.array([[1.0, 0, 600], [0, 1, 300]]))
    x, y, side = (round(value) for value in (face.frame.x, face.frame.y, face.frame.side))
    rgb = np.full((12 * side, 12 * side, 3), WALL, np.uint8)
    rgb[y - side : y + side * 5 // 2, x - side : x + side] = TRESS
    rgb[y - side // 2 : y + side // 2, x - side * 2 // 5 : x + side * 2 // 5] = SKIN
    parser = short_sighted_parser(from_afar)
    regions = region_probabilities(rgb, [face], parser).argmax(2)
    scale = len(regions) / len(rgb)
    below_chin = regions[round((y + 0.7 * side) * scale) : round((y + 2.3 * side) * scale), round(x * scale)]
    assert (below_chin == Region.HAIR).all()
    assert parser.looks == looks
