import importlib
import json
import shutil
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
GREY_PAINTER = """
from PIL import Image
class InputError(Exception): ...
def Stylizer(style, **settings):
    if "sketch" in style:
        raise InputError(style)
    return lambda photo: Image.new("RGB", Image.open(photo).size, (90, 90, 90))
"""


def test_two_versions_are_painted_once_judged_blind_and_counted(photo, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    main = importlib.import_module("pictures").main
    (package := tmp_path / "old/portrait_style").mkdir(parents=True)
    (package / "__init__.py").write_text(GREY_PAINTER)
    Image.fromarray(photo).save(tmp_path / "me.png")
    out = tmp_path / "out"
    run = ["run", "--photos", tmp_path / "me.png", "--styles", "oil", "sketch", "--max-size", 160]
    run = [*map(str, [*run, "--against", package.parent, "--cache", tmp_path / "cache", "-o", out])]
    main(run)
    assert "this: painting 2" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="answers may depend on it"):
        main(run)
    shutil.rmtree(out)
    main(run)
    assert "this: painting" not in capsys.readouterr().err

    sheet, items = Image.open(out / "sheets/01.png"), json.loads((out / "key.json").read_text())["items"]
    is_grey = {number: sheet.getpixel((516 * int(number) - 266, 250)) == (90, 90, 90) for number in ("1", "2", "3")}
    assert is_grey == {number: about["version"] == "other" for number, about in items.items()}
    with pytest.raises(SystemExit, match="not a number with yes or no"):
        main(["tally", str(out)])
    answers = [f"{number} no, blank" if grey else f"{number}: Yes" for number, grey in is_grey.items()]
    (out / "sheets/answers.txt").write_text("\n".join(answers[:2]))
    with pytest.raises(SystemExit, match="not on the sheets: 3"):
        main(["tally", str(out)])
    (out / "sheets/answers.txt").write_text("\n".join(answers))
    main(["tally", str(out)])
    printed = capsys.readouterr().out
    assert all(words in printed for words in ("this: 2 of 2", "other: 0 of 2", "oil: blank", "sketch: no picture"))
