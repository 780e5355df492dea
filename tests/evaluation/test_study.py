import json
import os
import shutil
from collections import Counter

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from portrait_style.errors import InputError, OutputError, SettingError
from portrait_style.evaluation.study import make_study
from portrait_style.evaluation.tally import tally
from portrait_style.evaluation.workspace import write_document

# A picture's width tells its method, so that a test can answer by what it sees.
WIDTHS = {"method-a": 30, "method-b": 40, "method-c": 50}


@pytest.fixture
def evaluation(tmp_path):
    for name, width in (WIDTHS | {"input": 20}).items():
        Image.new("RGB", (width, 20)).save(tmp_path / f"{name}.png")
    pairs = [{"name": f"pair-{index}", "photo": "input.png", "style": "input.png"} for index in range(4)]
    methods = {name: {"outputs": {pair["name"]: f"{name}.png" for pair in pairs}} for name in WIDTHS}
    write_document(tmp_path / "results.json", "results", {"engines": {"gan": {"pairs": pairs, "methods": methods}}})
    return tmp_path


def read_key(page):
    return json.loads(page.with_name("key.json").read_text())


def answer(page, name, answers, **changes):
    content = {"study": read_key(page)["id"], "participant": name, "answers": answers} | changes
    write_document(page.with_name(f"{name}.json"), "study answers", content)


def test_the_page_names_no_method_and_holds_each_contest_equally_often(evaluation):
    page = make_study(evaluation, evaluation / "study", trials=9, question="<b>Which?</b>")
    text = page.read_text()
    assert "method-" not in text and "pair-" not in text and "&lt;b&gt;Which?" in text
    sides = [trial["methods"] for trial in read_key(page)["trials"]]
    assert list(Counter(map(frozenset, sides)).values()) == [3, 3, 3]
    assert {first < second for first, second in sides} == {True, False}


def test_a_study_is_never_overwritten_and_needs_known_methods(evaluation):
    make_study(evaluation, evaluation / "study")
    with pytest.raises(OutputError, match="exists"):
        make_study(evaluation, evaluation / "study")
    for methods, complaint in ((["method-a"], "two methods"), (["other"], "unknown method")):
        with pytest.raises(SettingError, match=complaint):
            make_study(evaluation, evaluation / "new", methods=methods)
    with pytest.raises(InputError, match=r"results\.json"):
        make_study(evaluation / "study", evaluation / "new")


def test_ratings_count_each_person_once_and_strange_files_are_named(evaluation, command):
    options = ["--design", "ratings", "--method", "method-a", "--trials", 2]
    assert command("study", "make", evaluation, "-o", evaluation / "study", *options)[0] == 0
    page = evaluation / "study/study.html"
    answer(page, "one", {"0": 5, "1": 4})
    answer(page, "one-unfinished", {"0": 5}, participant="one")
    answer(page, "two", {"1": 0})
    answer(page, "elsewhere", {"0": 1}, study="another")
    answer(page, "too-high", {"0": 6})
    page.with_name("cut.json").write_text("{")
    status, printed, complaints = command("study", "tally", page.with_name("key.json"), page.parent)
    assert (status, printed) == (1, "participants: 2\nmethod-a: 3.00 (0.00 to 5.00, n = 3)\n")
    assert all(name in complaints for name in ("elsewhere.json", "too-high.json", "cut.json"))


def test_choices_made_in_a_browser_reach_the_right_methods(evaluation):
    if (chromium := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("this test needs chromium on PATH")
    study = make_study(evaluation, evaluation / "study", trials=12)
    choose_the_wider = """async () => {
        const pictures = [...document.querySelectorAll("#shown img")];
        await Promise.all(pictures.map((picture) => picture.decode()));
        document.querySelectorAll("#buttons button")[+(pictures[1].naturalWidth > pictures[0].naturalWidth)].click();
    }"""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page(offline=True)
        page.goto(study.as_uri())
        for _ in range(12):
            page.evaluate(choose_the_wider)
        assert page.is_visible("#done")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(evaluation / "answers.json")
    figures = tally(study.with_name("key.json"), [evaluation / "answers.json"])["figures"]
    assert {name: (figure["value"], figure["n"]) for name, figure in figures.items()} == {
        f"method-{narrow} over method-{wide}": (0, 4) for narrow, wide in ("ab", "ac", "bc")
    }
