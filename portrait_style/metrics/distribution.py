"""How far apart two sets of pictures are: FID and KID on Inception features."""

import hashlib
from pathlib import Path

import numpy as np

from portrait_style.errors import InputError
from portrait_style.files import PathLike
from portrait_style.metrics.inputs import Pictures, as_feature_sets, check_pictures

_BATCH = 16
_KERNEL_ROWS = 1024


class InceptionFeatures:
    """Pictures to float32 (N, 2048) features. Figures are comparable only under the same `label`.

    `weights` names a file of TensorFlow's 2015 Inception, as torch-fidelity publishes it.
    Published figures use those weights.
    """

    def __init__(self, device: str = "cpu", weights: PathLike | None = None) -> None:
        from portrait_style.networks import pretrained  # fid and kid work without torch.

        if weights is None:
            self.label = pretrained.INCEPTION
            self._extract = pretrained.timm_inception(device)
        else:
            path = Path(weights)
            self.label = f"TensorFlow Inception ({path.name}, SHA-256 {_digest(path)[:8]})"
            self._extract = pretrained.tensorflow_inception(path, device)

    def __call__(self, pictures: Pictures) -> np.ndarray:
        check_pictures(pictures, "pictures")
        batches = (pictures[start : start + _BATCH] for start in range(0, len(pictures), _BATCH))
        return np.concatenate([self._extract(batch).cpu().numpy() for batch in batches])


def fid(a: np.ndarray, b: np.ndarray) -> float:
    """Fréchet distance of Gaussians fitted to two (N, D) sets. It is biased upwards for small N."""
    a, b = as_feature_sets(a, b, at_least=2)
    root_a, root_b = _covariance_root(a), _covariance_root(b)
    # With Σ = RᵀR, tr √(Σa Σb) is the sum of the singular values of Ra Rbᵀ. Unlike a matrix square root,
    # that stays exact for the singular covariances of fewer samples than features.
    overlap = np.linalg.svd(root_a @ root_b.T, compute_uv=False).sum()
    distance = np.square(a.mean(0) - b.mean(0)).sum() + np.square(root_a).sum() + np.square(root_b).sum() - 2 * overlap
    return max(0.0, float(distance))


def kid(a: np.ndarray, b: np.ndarray) -> float:
    """Unbiased squared MMD under the kernel (x·y / D + 1)³, over all samples. Near 0 it can be negative."""
    a, b = as_feature_sets(a, b, at_least=2)
    return _mean_within(a) + _mean_within(b) - 2 * _kernel_sum(a, b) / (len(a) * len(b))


def _covariance_root(features: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr((features - features.mean(0)) / np.sqrt(len(features) - 1), mode="r"))


def _mean_within(features: np.ndarray) -> float:
    count, width = features.shape
    with_itself = float(((np.square(features).sum(1) / width + 1) ** 3).sum())
    return (_kernel_sum(features, features) - with_itself) / (count * (count - 1))


def _kernel_sum(a: np.ndarray, b: np.ndarray) -> float:
    blocks = (a[start : start + _KERNEL_ROWS] for start in range(0, len(a), _KERNEL_ROWS))
    return float(sum(((block @ b.T / a.shape[1] + 1) ** 3).sum() for block in blocks))


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error
