"""Paints the jobs that stdin lists as JSON, with the checkout on PYTHONPATH. It uses only what every release has."""

import functools
import json
import sys
from pathlib import Path

import portrait_style as ps

if __name__ == "__main__":
    order = json.load(sys.stdin)
    stylizer = functools.lru_cache(1)(lambda style: ps.Stylizer(style, **order["settings"]))
    for photo, style, output in order["jobs"]:
        try:
            picture = stylizer(style)(photo)
        except ps.InputError as error:
            print(f"no picture: {error}", file=sys.stderr)
            continue
        # An interrupted run must leave no half picture in the cache.
        partial = Path(output).with_suffix(".partial")
        picture.save(partial, "PNG", compress_level=1)
        partial.replace(output)
