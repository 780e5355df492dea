"""FID and KID, which training measures too."""

from portrait_style.metrics.distribution import InceptionFeatures, fid, kid

__all__ = ["InceptionFeatures", "fid", "kid"]
