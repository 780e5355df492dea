"""The one place where files and arrays become pixels, and back."""

from portrait_style.images.decoding import MAX_PIXELS, PICTURE_SUFFIXES
from portrait_style.images.folders import list_pictures
from portrait_style.images.labels import encode_labels, read_labels, write_labels
from portrait_style.images.picture import Picture, PictureSource, to_pil
from portrait_style.images.png import encode_png
from portrait_style.images.reading import read_picture
from portrait_style.images.writing import OUTPUT_SUFFIXES, check_picture_output, write_picture

__all__ = [
    "MAX_PIXELS",
    "OUTPUT_SUFFIXES",
    "PICTURE_SUFFIXES",
    "Picture",
    "PictureSource",
    "check_picture_output",
    "encode_labels",
    "encode_png",
    "list_pictures",
    "read_labels",
    "read_picture",
    "to_pil",
    "write_labels",
    "write_picture",
]
