"""What an artwork's colours say of its medium. Colours are Y, Cr and Cb, in 0–255."""

from dataclasses import dataclass

import cv2
import numpy as np

from portrait_style.exemplar.materials import (
    BACKGROUND,
    DONORS,
    HAIR,
    LIPS,
    MATERIALS,
    SKIN,
    Materials,
    among,
    blurred_under,
)
from portrait_style.filters import smooth
from portrait_style.parsing.regions import Region

LEAST_AREA = 0.04  # In squared face sides: less of a material tells nothing of its colour.
# How far a sitter's chroma strays from the tint: in a medium of one hue, and in one of full colour.
HUE_VARIETIES = (2.2, 3.2)
LEAST_RANGE = 185  # Of lightness: a faded original must not give a picture too faint to read.
BACKDROP_SIDE = 24
PLAIN_GAMUT = ((118, 98), (163, 140))  # Of Cr and Cb: any medium can mix skin, denim and leaves.
ONE_HUE = 0.3  # Of colourfulness.
GLEAM_RANKS = np.linspace(1, 99, 15)  # Percentiles.
METAL_GLEAM = 1.75  # Metal's highlights are at least this many times as light as its middle tone.
MUTING = 0.4  # What is left of a chroma beyond that and the artwork's.


@dataclass(frozen=True, eq=False)
class Palette:
    colours: dict[Region, np.ndarray]  # Each material's mean.
    areas: dict[Region, float]  # In squared face sides.
    spreads: dict[Region, float]  # Of its lightness.
    warmths: dict[Region, np.ndarray]  # How its chroma changes with its lightness.
    lips: np.ndarray  # How their chroma differs from the skin's.
    tint: np.ndarray  # (256, 2): the sitter's usual chroma at each lightness.
    gamut: np.ndarray  # (2, 2): the least and the most of Cr and Cb.
    darkest: float  # Of the finest marks.
    darkest_mass: float  # Of broad areas.
    lightest: float
    paper: float  # The lightness of the lighter broad areas.
    colourfulness: float  # 0 for pencil or bronze, 1 for full colour.
    bareness: float  # 1 where skin and background are the bare paper, as in a drawing.
    inkiness: float  # 1 where forms are drawn with dark lines.
    gleams: np.ndarray  # The skin's lightness, at each of GLEAM_RANKS.
    backdrop: np.ndarray  # A small picture of the background's broad colours, with the sitter painted out.

    @classmethod
    def of(cls, colours: np.ndarray, materials: Materials) -> "Palette":
        found = materials.statistics(smooth(colours, 0.01 * materials.unit))
        enough = min(LEAST_AREA, max(map(materials.area, MATERIALS)))
        lenders = {
            material: next(one for one in (material, *others) if one in found and materials.area(one) >= enough)
            for material, others in DONORS.items()
        }
        own = {material: found[lender] for material, lender in lenders.items()}
        masses = materials.picked(smooth(colours, 0.02 * materials.unit)).astype(np.float32)
        everywhere = np.any(list(materials.masks.values()), 0)
        sitter = everywhere & (materials.grid_labels != BACKGROUND)
        sitter = sitter if sitter.any() else everywhere
        tint = _tint(masses[sitter])
        astray = masses[sitter][:, 1:] - tint[masses[sitter][:, 0].astype(int)]
        lightness = cv2.extractChannel(colours, 0)
        fine = materials.picked(lightness)
        darkest_mass, lightest = np.percentile(masses[sitter][:, 0], 4), np.percentile(fine[everywhere], 98)
        paper = np.percentile(masses[everywhere][:, 0], 85)
        darkest = float(max(min(np.percentile(fine[sitter], 0.7), lightest - LEAST_RANGE), 0))
        (skin, _), (ground, _) = own[SKIN], own[BACKGROUND]
        variety = float(np.percentile(np.linalg.norm(astray, axis=1), 80))
        colourfulness = _ramp(variety, *HUE_VARIETIES)
        if materials.area(HAIR) >= enough:  # In bronze or chalk, hair and skin are of one stuff.
            apart = np.linalg.norm((own[HAIR][0] - skin) * (0.2, 1, 1))
            colourfulness *= 1 - _ramp(apart, 11, 8) * _ramp(variety, 13, 10) * _ramp(
                np.linalg.norm(skin[1:] - 128), 44, 36
            )
        like_paper = _ramp(np.linalg.norm(skin[1:] - ground[1:]), 11, 6) * _ramp(paper - ground[0], 45, 25)
        if materials.area(BACKGROUND) < enough:
            like_paper *= 1 - colourfulness
        lips = among(materials.labels, LIPS)
        return cls(
            colours={material: mean for material, (mean, _) in own.items()},
            areas={material: materials.area(material) for material in MATERIALS},
            spreads={material: float(spread[0]) for material, (_, spread) in own.items()},
            warmths={material: _warmth(masses[materials.masks[lender] > 0]) for material, lender in lenders.items()},
            lips=np.array(cv2.mean(colours, lips)[1:3]) - skin[1:] if lips.any() else np.zeros(2),
            tint=tint,
            gamut=np.percentile(masses[everywhere][:, 1:], (2, 98), 0),
            darkest=darkest,
            darkest_mass=float(darkest_mass),
            lightest=float(lightest),
            paper=float(paper),
            colourfulness=min(1.6 * colourfulness, 1),
            bareness=like_paper * _ramp(paper - skin[0], 75, 45) * _ramp(paper, 135, 165) * (1 - 0.6 * colourfulness),
            inkiness=max(_inkiness(lightness, materials, sitter), _flatness(masses, materials)),
            gleams=np.percentile(fine[materials.masks[lenders[SKIN]] > 0], GLEAM_RANKS),
            backdrop=_backdrop(masses, materials, ground),
        )

    def lightening(self, material: Region, lightness: float) -> float:
        """A sitter's material against the artwork's. Marks on dark paint differ less than marks on light paint."""
        return float((lightness + 40) / (self.colours[material][0] + 40))

    @property
    def drawn(self) -> float:
        """1 where lines carry the picture, and 0 where a brush does."""
        if self.is_cast:
            return 0
        # Hardly anyone paints in one hue: it is a drawing or a print, however dark its paper.
        drawn = max(self.inkiness, self.bareness, 0.7 * (self.colourfulness < ONE_HUE))
        return drawn if drawn > 0.2 else 0  # Fainter lines would not be seen, and take a network to find.

    @property
    def is_cast(self) -> bool:
        return bool(self.colourfulness < ONE_HUE and self.gleams[-1] > METAL_GLEAM * np.median(self.gleams))

    @property
    def is_brushed(self) -> bool:
        return self.drawn < 0.5

    @property
    def is_washed(self) -> bool:
        """A drawing in colour. One that is neither brushed nor washed is hatched."""
        return not self.is_brushed and self.colourfulness >= 0.5

    @property
    def levels(self) -> np.ndarray:
        """(256,): how each lightness is painted. Both ends are pressed together, and nothing is lighter than paper."""
        toe, top = np.clip(2 * self.darkest + 1, 45, 199), max(self.lightest, 225 - 225 * self.bareness, 201)
        knee = max(top - 20 * (1 - self.bareness), 200)
        return (
            np.interp(np.arange(256), (0, toe, knee, 256), (0.5 * self.darkest + 8, toe, knee, top)).round().astype(int)
        )

    @property
    def chromas(self) -> np.ndarray:
        """(256, 2): how each Cr and Cb is painted. Those far beyond the artwork's are muted."""
        values = np.arange(256)[:, None]
        within = values.clip(np.minimum(self.gamut[0], PLAIN_GAMUT[0]), np.maximum(self.gamut[1], PLAIN_GAMUT[1]))
        return within + (values - within) * MUTING

    @property
    def shading(self) -> np.ndarray:
        """(256, 2): the chroma that each lightness adds: the tint in a medium of one hue, and none in full colour."""
        return (self.tint - 128) * (1 - self.colourfulness)


def _ramp(value: float | np.floating, start: float, end: float) -> float:
    return float(np.clip((value - start) / (end - start), 0, 1))


def _tint(colours: np.ndarray) -> np.ndarray:
    bins = (colours[:, 0] / 8).astype(int)
    sums = np.array([np.bincount(bins, weights, 32) for weights in (colours[:, 1], colours[:, 2], None)]).T
    # A lightness that the artwork lacks takes the chroma of the nearest that it has.
    sums = (1 + (np.subtract.outer(np.arange(256) / 8, np.arange(32) + 0.5) / 2.5) ** 2) ** -3 @ sums
    return (sums[:, :2] / sums[:, 2:]).astype(np.float32)


def _warmth(colours: np.ndarray) -> np.ndarray:
    lightness, chroma = np.split(colours - colours.mean(0), [1], 1)
    return ((lightness * chroma).mean(0) / (np.square(lightness).mean() + 100)).clip(-0.15, 0.15)


def _inkiness(lightness: np.ndarray, materials: Materials, sitter: np.ndarray) -> float:
    """Lines are thin marks that are darker than both sides, where brush strokes are as often lighter."""
    size = 2 * round(0.02 * materials.unit) + 3
    band = materials.picked(cv2.subtract(cv2.medianBlur(lightness, size), lightness, dtype=cv2.CV_16S))[sitter]
    dark, light = (np.square(side.clip(0), dtype=np.float32).mean() for side in (band, -band))
    return _ramp(np.sqrt((dark + 2) / (light + 2)), 1.3, 1.7)


def _flatness(masses: np.ndarray, materials: Materials) -> float:
    """A face without shading, as in a print or a cartoon, is all in its lines, however fine they are."""
    skin = masses[materials.masks.get(SKIN, np.zeros(masses.shape[:2])) > 0][:, 0]
    return _ramp(np.ptp(np.percentile(skin, (30, 80))), 17, 11) * _ramp(skin.mean(), 150, 180) if len(skin) else 0


def _backdrop(masses: np.ndarray, materials: Materials, mean: np.ndarray) -> np.ndarray:
    if materials.area(BACKGROUND) < 0.3:
        return np.full((1, 1, 3), mean, np.float32)
    filled = blurred_under(masses, materials.masks[BACKGROUND], 0.13 * max(masses.shape[:2]))
    return cv2.resize(filled, (BACKDROP_SIDE, BACKDROP_SIDE))
