"""Whether avatars can be told apart by whose they are. Face recognisers fail on anime, so this uses DINOv2."""

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from portrait_style.errors import InputError, needs_extra
from portrait_style.metrics.inputs import as_feature_sets, check_rgb

PEOPLE = 64
_SIDE = 224
_FACE = np.s_[4:14, 5:11]  # Rows and columns of the 16×16 patches: from the forehead to the mouth.


class HeadDescriptor:
    """A square head, framed as avatars are, to 384 numbers. It sees no colour, which the reference decides."""

    def __init__(self, device: str = "cpu") -> None:
        with needs_extra("Measuring avatar likeness", "evaluate"):
            from portrait_style.networks import dino, pretrained

        self._device = pretrained.torch_device(device)
        self.label = dino.DINO
        self._network = dino.Dino(_SIDE).to(self._device)

    def __call__(self, head: np.ndarray) -> np.ndarray:
        from portrait_style.networks.pretrained import as_batch

        check_rgb(head, "head")
        interpolation = cv2.INTER_AREA if len(head) > _SIDE else cv2.INTER_CUBIC
        grey = cv2.resize(cv2.cvtColor(head, cv2.COLOR_RGB2GRAY), (_SIDE, _SIDE), interpolation=interpolation)
        patches = self._network(as_batch(np.dstack([grey] * 3), self._device) / 255)[0]
        return np.asarray(patches[_FACE].mean((0, 1)).cpu().numpy())


def nearest_own_photo(avatars: np.ndarray, photos: np.ndarray) -> np.ndarray:
    """For each avatar, whether its own photo is the nearest. Avatar likeness is the mean of these.

    Both are (N, 384) descriptors of N people, all drawn after one reference.
    """
    avatars, photos = as_feature_sets(avatars, photos, at_least=2)
    if len(avatars) != len(photos):
        raise InputError(f"{len(avatars)} avatars for {len(photos)} photos: give one for each avatar")
    # Taking away a set's mean takes away what makes it anime, or a photograph.
    distances = cdist(avatars - avatars.mean(0), photos - photos.mean(0), "cosine")
    return np.asarray((distances <= distances.diagonal()[:, None]).sum(1) == 1)
