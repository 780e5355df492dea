"""Writes model-labelled folders for `train parser --allowed`.

python scripts/labelling/regions.py DATA PARTS OUT

DATA holds the sets, and PARTS their splits from scripts/hold_out.py with hands.py's `hand-marks`.
Borders come from a set's own labels or from the
present parser, and what a thing is from the teachers. Where those disagree, a label allows both answers.
Run it again to go on where it stopped.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
from coverings import with_face_mask, with_headscarf, with_hood
from PIL import Image
from sightings import FACIAL_HAIR, as_covered, beard_zones, sightings, with_parsers_say
from teachers import CHIN_SIDE, chin_view, fitted_heads

import portrait_style as ps
from portrait_style import Region
from portrait_style.datasets.drawings import traced_photos
from portrait_style.datasets.listing import training_pictures
from portrait_style.datasets.regions import (
    ANYTHING,
    BEARD,
    CLOTH,
    GLASSES,
    HAIR,
    HAT,
    SKIN,
    labelled_pictures,
    read_allowed_regions,
)
from portrait_style.filters import disc
from portrait_style.images import read_picture
from portrait_style.parsing.geometry import by_triples, hull_mask, view
from portrait_style.parsing.regions import NETWORK_REGIONS

BITS = 1 << np.arange(len(NETWORK_REGIONS))
GLANCE = 49  # Patches in a first look, which decides whether a closer one is worth its time.
PARSER_FLOOR, PARSER_POWER = 0.02, 0.65  # How far the teacher may overrule the parser.
RUNNER_UP = 0.3  # A region stays allowed from this share of the best one's probability.
# A teacher's probability of a beard: below the first it is skin, above the second beard, and between them stubble.
BEARD_BOUNDS = (0.3, 0.55)

OWN_LABELS = {"celebamask-hq": "celebamask", "eg1800": "person"}
# How each set's files are named here. No picture is labelled twice under one name.
NAMES = {"celebamask-hq": "celeba", "ffhq-128": "ffhq", "painted-faces": "painted", "selfie2anime": "selfie"}
NAMES |= {name: name for name in ("eg1800", "aflw", "fs2k")}


class Labeller:
    def __init__(self, data: Path, parts: Path, output: Path) -> None:
        output.mkdir(parents=True, exist_ok=True)
        self.heads, self.output = fitted_heads(data, parts, output / "teachers.pt"), output

    def regions(
        self, portrait: ps.Portrait, given: np.ndarray | int = ANYTHING, patches: int = 196, confused: int = 0
    ) -> np.ndarray:
        """A teacher that knows veils chooses among the regions that the parser has `confused`."""
        parsed = by_triples(lambda part: cv2.resize(part, portrait.rgb.shape[1::-1]), portrait.probabilities)
        parsed[..., BITS & confused > 0] = parsed[..., BITS & confused > 0].sum(2, keepdims=True)
        teacher = self.heads["veils" if confused else "regions"]
        odds = teacher.probabilities(portrait.rgb, patches) * (parsed + PARSER_FLOOR) ** PARSER_POWER
        odds = (odds + 1e-9) * (np.expand_dims(given, -1) & BITS & ~BEARD > 0)
        bits = ((odds >= RUNNER_UP * odds.max(2, keepdims=True)) @ BITS).astype(np.uint8)
        return bits if confused else doubting_hair(bits)

    def with_beard(self, portrait: ps.Portrait, bits: np.ndarray, over: int) -> np.ndarray:
        """`over` are the regions that a beard may have been taken for."""
        bits = bits & ~np.uint8(BEARD)
        for face in portrait.faces:
            chin = view(portrait.rgb, chin_view(face), (CHIN_SIDE,) * 2, border=cv2.BORDER_CONSTANT)
            if (self.heads["beard"].probabilities(chin, GLANCE)[..., -1] > BEARD_BOUNDS[0]).mean() < 0.004:
                continue
            seen = np.ascontiguousarray(self.heads["beard"].probabilities(chin, 144)[..., -1])
            beard = cv2.warpAffine(seen, chin_view(face), bits.shape[::-1])
            beard[(bits & over == 0) | np.isin(portrait.labels, (Region.NOSE, Region.LOWER_LIP, Region.MOUTH))] = 0
            bits[beard > BEARD_BOUNDS[0]] |= BEARD
            bits[beard > BEARD_BOUNDS[1]] = BEARD
        return bits

    def is_covered(self, file: Path) -> bool:
        return (
            self.heads["regions"].probabilities(read_picture(file).rgb, GLANCE)[..., Region.HAT] > 0.6
        ).mean() > 0.08

    def unlabelled(self, files: Iterable[Path], name: str) -> Iterator[tuple[Path, ps.Portrait]]:
        for file in files:
            if not any(self.output.glob(f"*/{name}-{file.stem}.png")):
                yield file, ps.parse(file, threads=1)

    def save(self, folder: str, name: str, rgb: np.ndarray, bits: np.ndarray) -> None:
        """Beards and head coverings get folders of their own, since a small folder's pictures are drawn more often."""
        if folder == "photos":
            folder = "beards" if (bits == BEARD).mean() > 0.004 else "hats" if (bits == HAT).mean() > 0.04 else folder
        path = self.output / folder / f"{name}.webp"
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(rgb).save(path, quality=92, method=0)
        Image.fromarray(bits.astype(np.uint8)).save(path.with_suffix(".png"))


def doubting_hair(bits: np.ndarray) -> np.ndarray:
    """Both models take the sides of a headscarf for hair, so beside a head covering hair may be more of it."""
    return np.where(bits & HAIR, bits | HAT, bits) if (bits & HAT > 0).mean() > 0.01 else bits


def cloth_samples(folder: Path) -> list[np.ndarray]:
    """The largest square of cloth in each picture."""
    samples = []
    for file in labelled_pictures(folder)[:400]:
        depth = cv2.distanceTransform(np.pad(read_allowed_regions(file, "regions") == CLOTH, 1).view(np.uint8), 3, 3)
        _, reach, _, (x, y) = cv2.minMaxLoc(depth[1:-1, 1:-1])
        if (reach := int(reach) - 1) > 16:
            samples.append(read_picture(file).rgb[y - reach : y + reach, x - reach : x + reach])
    return samples


def label_sightings(labeller: Labeller, data: Path, parts: Path) -> None:
    for file, kinds in sightings(data).items():
        name = file.relative_to(data).parts[0]
        for _, portrait in labeller.unlabelled([file], NAMES[name]):
            if not portrait.faces:
                continue
            face, rare = portrait.faces[0], kinds - FACIAL_HAIR
            given = read_allowed_regions(file, OWN_LABELS[name]) if name in OWN_LABELS else ANYTHING
            if name == "celebamask-hq":
                bits = np.array(given)
            else:
                bits = labeller.regions(portrait, given, 400 if rare else 100, HAIR | CLOTH | HAT if rare else 0)
                bits = with_parsers_say(bits, portrait.labels, covered=bool(rare - {"braids"}))
            if rare - {"braids"}:
                bits = as_covered(bits, face, hair_shows="covered" not in kinds)
            bits = labeller.with_beard(portrait, bits, SKIN)
            for kind in kinds & FACIAL_HAIR:
                zones = beard_zones(face.landmarks, kind, bits.shape)
                bits[(zones == ANYTHING) & (bits & SKIN > 0) & hull_mask(face.landmarks, bits.shape)] |= BEARD
                bits[zones == BEARD] = BEARD
            folder = "braids" if "braids" in kinds else "veils" if rare else "moustaches"
            labeller.save(folder, f"{NAMES[name]}-{file.stem}", portrait.rgb, bits)


def label_heads(labeller: Labeller, data: Path, parts: Path) -> None:
    cloths = cloth_samples(parts / "ccp/train")
    for file, portrait in labeller.unlabelled(labelled_pictures(data / "celebamask-hq/train")[:3000], "celeba"):
        bits = labeller.with_beard(portrait, read_allowed_regions(file, "celebamask"), BEARD | SKIN)
        random = np.random.default_rng(int(file.stem))
        if portrait.faces and random.random() < 0.3:
            cover = with_headscarf if random.random() < 0.65 else with_face_mask
            covered = cover(portrait.rgb, bits, portrait.faces[0], cloths[random.integers(len(cloths))], random)
            labeller.save("coverings", f"covered-{file.stem}", *covered)
        labeller.save("photos", f"celeba-{file.stem}", portrait.rgb, bits)


def label_hoods(labeller: Labeller, data: Path, parts: Path) -> None:
    cloths = cloth_samples(parts / "ccp/train")
    for file, portrait in labeller.unlabelled(labelled_pictures(data / "celebamask-hq/train")[3000:3300], "hooded"):
        random, bits = np.random.default_rng(int(file.stem)), read_allowed_regions(file, "celebamask")
        if portrait.faces:
            hooded = with_hood(portrait.rgb, bits, portrait.faces[0], cloths[random.integers(len(cloths))], random)
            labeller.save("hoods", f"hooded-{file.stem}", *hooded)


def label_hands(labeller: Labeller, data: Path, parts: Path) -> None:
    for name, part, scheme in (
        ("celebamask-hq", "train", "celebamask"),
        ("eg1800", "train", "person"),
        ("selfie2anime", "trainA", None),
    ):
        marks = {file.stem: file for file in (parts / "hand-marks" / name).glob("*.png")}
        files = [file for file in labelled_pictures(data / name / part) if file.stem in marks]
        for file, portrait in labeller.unlabelled(files, f"hand-{name}"):
            given = ANYTHING if scheme is None else read_allowed_regions(file, scheme)
            bits = np.array(given) if scheme == "celebamask" else labeller.regions(portrait, given, 100)
            mark = np.array(Image.open(marks[file.stem]))
            bits = np.where(bits & SKIN, bits | BEARD, bits)
            bits[mark == 1] |= SKIN | CLOTH
            bits[mark == 2] = SKIN
            labeller.save("hands", f"hand-{name}-{file.stem}", portrait.rgb, bits)


def label_photos(labeller: Labeller, data: Path, parts: Path) -> None:
    for file, portrait in labeller.unlabelled(labelled_pictures(data / "eg1800/train")[:1000], "eg1800"):
        bits = labeller.regions(portrait, read_allowed_regions(file, "person"), 256)
        labeller.save("bodies", f"eg1800-{file.stem}", portrait.rgb, labeller.with_beard(portrait, bits, SKIN | HAIR))
    drawings = traced_photos(parts / "fs2k/train")
    sets = {"fs2k": list(drawings)[::2], "aflw": training_pictures(parts / "aflw/train")[::4]}
    faces = enumerate(training_pictures(parts / "ffhq-128/train"))
    sets["ffhq"] = (file for index, file in faces if index % 16 == 0 or labeller.is_covered(file))
    for name, files in sets.items():
        for file, portrait in labeller.unlabelled(files, name):
            bits = labeller.with_beard(portrait, labeller.regions(portrait), SKIN | HAIR)
            if file in drawings:
                # A tracing lies a little off its photo, so either neighbour is allowed along a border.
                loose = sum(cv2.dilate(bits & bit, disc(2)) for bit in BITS.astype(np.uint8))
                drawing = cv2.resize(read_picture(drawings[file]).rgb, bits.shape[::-1])
                labeller.save("drawings", f"traced-{file.stem}", drawing, loose)
            labeller.save("photos", f"{name}-{file.stem}", portrait.rgb, bits)


def label_artworks(labeller: Labeller, data: Path, parts: Path) -> None:
    for file, portrait in labeller.unlabelled(training_pictures(parts / "painted-faces/train"), "painted"):
        bits = labeller.with_beard(portrait, labeller.regions(portrait, patches=144), ANYTHING)
        labeller.save("paintings", f"painted-{file.stem}", portrait.rgb, bits)
    anime = training_pictures(parts / "faces2anime/train") + training_pictures(data / "selfie2anime/trainB")[::17]
    for file, portrait in labeller.unlabelled(anime, "anime"):
        # The teacher takes anime's eyes for glasses and its hair for hats, so only the parser may name those.
        given = np.where(np.isin(portrait.labels, (Region.HAT, Region.GLASSES)), ANYTHING, ANYTHING & ~(HAT | GLASSES))
        labeller.save("anime", f"anime-{file.stem}", portrait.rgb, labeller.regions(portrait, given, 144))


if __name__ == "__main__":
    data, parts, output = map(Path, sys.argv[1:])
    labeller = Labeller(data, parts, output)
    for label in (label_sightings, label_heads, label_hoods, label_hands, label_artworks, label_photos):
        label(labeller, data, parts)
