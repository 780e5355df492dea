"""The input geometry that each parsing network is trained on and run at."""

DETECTOR_TILE = 256
DETECTOR_STRIDE = 8
LANDMARK_CROP = 160
LANDMARK_MARGIN = 1.9  # The crop's side, in face sides.
PARSER_CROP = 256
LINE_MANNERS = 3  # FS2K's: plain lines, heavy hatching, and lines with shaded hair.
SKIN_CROP = 112
SKIN_MARGIN = 2.4  # The crop's side, in face sides.
TRAITS_CROP = 144
TRAITS_MARGIN = 2.0  # Likewise.
