"""The one place where files and arrays become pixels, and back."""

from portrait_style.images.decoding import MAX_PIXELS, PICTURE_SUFFIXES
from portrait_style.images.folders import list_pictures
from portrait_style.images.labels import read_labels, write_labels
from portrait_style.images.picture import Picture, PictureSource
from portrait_style.images.reading import read_picture
from portrait_style.images.writing import check_picture_output, to_pil, write_picture

__all__ = [
    "MAX_PIXELS",
    "PICTURE_SUFFIXES",
    "Picture",
    "PictureSource",
    "check_picture_output",
    "list_pictures",
    "read_labels",
    "read_picture",
    "to_pil",
    "write_labels",
    "write_picture",
]
