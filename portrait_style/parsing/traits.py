"""What a caricaturist notes of a person, and regions cannot tell."""

from typing import Any, NamedTuple


class Traits(NamedTuple):
    """Each is in 0–1, and says how the person looks, whatever the truth."""

    age: Any = 0.0  # 0 up to about 35, 0.5 at 50, and 1 from 70.
    coils: Any = 0.0  # Whether the hair is tightly curled.
    cropped: Any = 0.0  # Whether it is shaved, or so short that it has no locks.
    # Facial hair: 0 is none, 0.5 lets the skin show through, and 1 is thick.
    moustache: Any = 0.0
    chin: Any = 0.0
    cheeks: Any = 0.0
