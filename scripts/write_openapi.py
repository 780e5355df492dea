"""Writes docs/openapi.json again, after a change to the settings or the HTTP API.

python scripts/write_openapi.py
"""

import json
from pathlib import Path

from portrait_style.web.server import build_app

if __name__ == "__main__":
    described = json.dumps(build_app(upload_limit=0).openapi(), indent=1, ensure_ascii=False)
    (Path(__file__).parents[1] / "docs" / "openapi.json").write_text(described + "\n", encoding="utf-8")
