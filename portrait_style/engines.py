"""The table of engines: what can be known of each without loading its libraries."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EngineKind:
    implementation: str  # An `Engine` class, as `pkgutil.resolve_name` takes it.
    options: tuple[str, ...]  # The settings that it alone has.
    frame: str  # Its default frame.
    builtin_suffix: str  # Of its built-in styles' files.
    network: str | None  # The shipped network that `weights` replaces.
    synthesizes: bool  # Whether it runs the synthesizer.
    completes_sitters: bool  # Whether it can draw what lies beyond the photo's edge.
    # The frames that it can fill where a video shows no face.
    faceless_frames: tuple[str, ...]
    # The presets for which no weights ship.
    presets_needing_weights: tuple[str, ...] = ()


ENGINES = {
    "exemplar": EngineKind(
        "portrait_style.exemplar.engine:ExemplarEngine",
        options=(
            "colours",
            "scene",
            "brush",
            "guide_weights",
            "region_styles",
            "style_labels",
            "style_points",
            "vgg",
            "appearance_layer",
        ),
        frame="photo",
        builtin_suffix=".webp",
        network=None,
        synthesizes=True,
        completes_sitters=False,
        faceless_frames=("photo",),
    ),
    "gan": EngineKind(
        "portrait_style.gan.engine:GanEngine",
        options=("skin", "hair", "weights", "blend_with", "blend"),
        frame="face",
        builtin_suffix=".style",
        network="gan",
        synthesizes=False,
        completes_sitters=True,
        faceless_frames=(),
        presets_needing_weights=("paper",),
    ),
}
