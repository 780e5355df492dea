"""The sizes of a generator, and the published ablations."""

import dataclasses
from dataclasses import dataclass

from portrait_style.errors import SettingError

SIZE = 128
LEARNED_SIZES = (32, 64, SIZE)
DRAFT_SIZE = 256  # Of an avatar's frame, for the default generator.
DRAFT_STRIDE = 8  # A draft's sides are multiples of this.
# In releases 0.1 and 0.2, a photo that was its own reference was first lightened towards anime's key.
OWN_REFERENCE_GAMMA = 0.8


@dataclass(frozen=True)
class Architecture:
    """The defaults are the published generator."""

    encoder: tuple[int, ...] = (64, 128, 256, 512)  # Widths at 128², 64², 32² and 16².
    decoder: tuple[int, ...] = (256, 128, 64)  # Widths at 32², 64² and 128².
    style: tuple[int, ...] = (64, 128, 256, 512, 512)
    size: int = SIZE  # What it draws at. Its file takes and gives SIZE all the same.
    code: int = 64
    hidden: int = 256
    spare_outputs: int = 128  # The released MLP has outputs that nothing reads.
    outer_kernel: int = 7
    decoder_kernel: int = 5
    padding: str = "reflect"
    # The default of releases 0.1 and 0.2: masks among the inputs, short paths from the photo into the decoder, a style
    # code that knows where its colours were and reaches the last norm too, and 1 + γ.
    compact: bool = False
    inks: bool = False  # Whether it draws from a draft, at any size. Its widths then begin at half the size.
    asc: bool = True
    fst: bool = True
    norm: str = "polin"
    adaptive_norm: str = "polin"

    @property
    def inputs(self) -> int:
        """A draft's colours and lines, or a face's RGB with the four masks of any layout."""
        return 4 if self.inks else 7 if self.compact else 3

    @property
    def reference_inputs(self) -> int:
        return 6 if self.inks else 3


PRESETS = {
    "paper": Architecture(),
    "default": Architecture(
        encoder=(32, 64, 80),
        decoder=(64, 32),
        style=(16, 24, 32),
        code=16,
        hidden=64,
        spare_outputs=0,
        outer_kernel=3,
        decoder_kernel=3,
        padding="zeros",
        inks=True,
    ),
}

ABLATIONS: dict[str, dict] = {
    "no-asc": {"asc": False},
    "no-fst": {"fst": False, "norm": "plain"},
    "one-branch": {},  # Changes the discriminator alone.
    "in": {"norm": "in"},
    "lin": {"norm": "lin"},
    "adain": {"adaptive_norm": "in"},
    "adalin": {"adaptive_norm": "lin"},
}


def scaled_width(width: int, factor: float) -> int:
    return max(4, round(width * factor))


def choose_architecture(preset: str, ablation: str | None = None, width: float = 1.0, size: int = SIZE) -> Architecture:
    if preset not in PRESETS:
        raise SettingError(f"unknown preset {preset!r}: choose from {', '.join(PRESETS)}")
    if size != SIZE and PRESETS[preset].inks:
        raise SettingError("only the paper preset has a size to choose")
    if size not in LEARNED_SIZES:
        raise SettingError(f"size must be one of {', '.join(map(str, LEARNED_SIZES))}, not {size}")
    return varied_architecture(dataclasses.replace(PRESETS[preset], size=size), ablation, width)


def varied_architecture(base: Architecture, ablation: str | None, width: float) -> Architecture:
    if ablation is not None and ablation not in ABLATIONS:
        raise SettingError(f"unknown ablation {ablation!r}: choose from {', '.join(ABLATIONS)}")
    if not 0 < width <= 8:
        raise SettingError(f"width must be above 0 and at most 8, not {width}")
    widths: dict = {
        part: tuple(scaled_width(count, width) for count in getattr(base, part))
        for part in ("encoder", "decoder", "style")
    }
    return dataclasses.replace(base, **widths, **ABLATIONS.get(ablation or "", {}))
