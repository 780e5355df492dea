"""Stores the built-in anime styles as codes of the shipped generator. Run it whenever that generator changes.

    python scripts/encode_anime_styles.py [NAME=REFERENCE ...]

A style that is given no reference is encoded again from its own picture. That picture is the demo photo as drawn in the
style, so no reference ships.
"""

import dataclasses
import sys
from pathlib import Path

import portrait_style as ps
from portrait_style.networks.architecture import SIZE
from portrait_style.styles.files import write_style

if __name__ == "__main__":
    references = dict(argument.split("=", 1) for argument in sys.argv[1:])
    for style in ps.builtin_styles().values():
        if style.engine == "gan":
            stylizer = ps.Stylizer(references.get(style.name, style.name), "gan", skin="reference", size=SIZE)
            drawn = stylizer.render(Path(__file__).with_name("astronaut.webp")).picture
            write_style(style.path, dataclasses.replace(stylizer.engine.prepared_style(), picture=drawn))
