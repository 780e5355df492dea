from collections import Counter
from itertools import product

import pytest

from portrait_style.evaluation.sampling import draw_pairs, picture_names


@pytest.mark.parametrize(("photos", "styles"), [(1, 3), (4, 4), (4, 6), (5, 3)])
def test_pairs_are_distinct_even_and_kept_when_more_are_drawn(photos, styles):
    everything = draw_pairs(range(photos), range(styles), 1000)
    assert sorted(everything) == list(product(range(photos), range(styles)))
    for count in range(1, len(everything)):
        # The runner reads no more pictures than it has pairs.
        drawn = draw_pairs(range(min(photos, count)), range(min(styles, count)), count)
        assert drawn == everything[:count]
        for uses in map(Counter, zip(*drawn, strict=True)):
            assert max(uses.values()) - min(uses.values()) <= 1


def test_pictures_that_share_a_stem_get_names_of_their_own(tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("a.jpg", "a.png", "b.png", "old/b.png"):
        (tmp_path / name).touch()
    assert list(picture_names(tmp_path).values()) == ["a.jpg", "a.png", "b", "old_b"]
