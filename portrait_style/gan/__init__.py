"""The AniGAN engine."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from portrait_style.gan.crops import translate

__all__ = ["translate"]


def __getattr__(name: str) -> Any:
    # Lazy, because the command's help reads this package's architectures.
    if name != "translate":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from portrait_style.gan.crops import translate

    return translate
