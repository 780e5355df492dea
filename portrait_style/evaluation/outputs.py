"""The figures of outputs, whoever made them: a row for each."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from portrait_style.errors import InputError
from portrait_style.evaluation import following
from portrait_style.evaluation.avatar_likeness import nearest_own_photo
from portrait_style.evaluation.instruments import Instruments
from portrait_style.evaluation.kinds import TrackKind
from portrait_style.evaluation.likeness import likeness
from portrait_style.evaluation.samples import Pair, Sample, View
from portrait_style.evaluation.sitter import sitter_readings
from portrait_style.evaluation.skin_tone import skin_tone
from portrait_style.evaluation.statistics import Estimate, share

Row = dict[str, Any]


class OutputScorer:
    """Takes outputs at the size of their photos' views. `photos` are the gallery for rank-1."""

    def __init__(
        self, kind: TrackKind, measures: Collection[str], instruments: Instruments, photos: Sequence[Sample]
    ) -> None:
        self._kind, self._measures, self._instruments = kind, measures, instruments
        self._people = [photo for photo in photos if photo.alone] if "likeness" in measures else []
        self._gallery = np.array([instruments.descriptor(photo.whole) for photo in self._people])

    def row(self, pair: Pair, output: np.ndarray) -> Row:
        photo, style = self._view(pair.photo), self._view(pair.style)
        assert photo.landmarks is not None
        row = _about(pair)
        if pair.photo in self._people:
            descriptor = self._instruments.descriptor(View(output, photo.landmarks))
            found = likeness(descriptor[None], self._gallery, [self._people.index(pair.photo)])
            row["distance"] = found.distance
            if found.people > 1:
                row["rank1"] = float(found.recognised_among()[0])
        # Gain is undefined for a style without a face, and for one that is the photo itself.
        if "style" in self._measures and style.landmarks is not None and pair.photo.digest != pair.style.digest:
            row["style_gain"] = self._instruments.style_gain(output, photo, style)
        if "skin" in self._measures:
            before, after = (self._kind.cheek_lightness(rgb, pair.photo) for rgb in (photo.rgb, output))
            row |= {"photo_lightness": before, "drift": after - before}
        if "sitter" in self._measures:
            row |= sitter_readings(output, photo.rgb, photo.landmarks)
        return row

    def add_following(self, rows: Mapping[Pair, Row], avatars: Sequence[np.ndarray]) -> None:
        for name, measure, inputs in (
            ("reference_following", following.reference_shares, [self._view(pair.style).rgb for pair in rows]),
            ("content_following", following.content_shares, [self._view(pair.photo).rgb for pair in rows]),
        ):
            with suppress(InputError):  # With a single photo or reference there is nothing to follow.
                for row, value in zip(rows.values(), measure(avatars, inputs), strict=True):
                    row[name] = float(value)

    def avatar_likeness(self, avatars: Mapping[Pair, np.ndarray]) -> Estimate:
        return share([row["avatar_likeness"] for row in self.likeness_rows(avatars)], range(len(avatars)))

    def likeness_rows(self, avatars: Mapping[Pair, np.ndarray]) -> list[Row]:
        """Of different people under one reference: whether each avatar is nearest its own photo."""
        made = np.array([self._instruments.head_descriptor(avatar) for avatar in avatars.values()])
        given = np.array([self._instruments.head_descriptor(self._view(pair.photo).rgb) for pair in avatars])
        found = nearest_own_photo(made, given)
        return [_about(pair) | {"avatar_likeness": float(own)} for pair, own in zip(avatars, found, strict=True)]

    def _view(self, sample: Sample) -> View:
        return sample.views[self._kind.engine]


def _about(pair: Pair) -> Row:
    return {"photo": pair.photo.name, "style": pair.style.name, "tone": skin_tone(pair.photo.portrait)}
