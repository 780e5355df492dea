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


def test_a_tie_counts_half_and_only_where_the_study_offers_it(evaluation, command):
    two = ["--method", "method-a", "--method", "method-b", "--trials", 4]
    for folder, more in (("with", []), ("without", ["--no-ties"])):
        command("study", "make", evaluation, "-o", evaluation / folder, *two, *more)
        page = evaluation / folder / "study.html"
        side = read_key(page)["trials"][0]["methods"].index("method-a")
        answer(page, "one", {"0": side, "1": "tie", "2": "tie", "3": "tie"})
    _, printed, _ = command("study", "tally", evaluation / "with/key.json", evaluation / "with")
    assert printed == "participants: 1\nmethod-a over method-b: 62% (n = 4, ties: 3)\n"
    assert "About the same" not in page.read_text()
    with pytest.raises(InputError, match="do not fit"):
        tally(page.with_name("key.json"), [page.parent])


def test_a_code_counts_once_and_a_missed_check_leaves_its_participant_out(evaluation, command):
    page = make_study(evaluation, evaluation / "study", design="ratings", methods=["method-a"], checks=2)
    key, (first, second) = page.with_name("key.json"), read_key(page)["checks"]
    assert first != second
    answer(page, "careful", {"0": 4, "1": 4}, code="P7", checks={"0": first, "1": second})
    answer(page, "again", {"0": 0}, code=" p7\u200b")
    answer(page, "unfinished", {"2": 1}, code="", checks={"0": first})
    answer(page, "hasty", {"0": 5, "1": 5}, code="P8", checks={"0": first, "1": first})
    status, printed, said = command("study", "tally", key, page.parent, "--json")
    counted = json.loads(printed)
    assert (status, counted["participants"], counted["figures"]["method-a"]["value"]) == (0, 2, 3)
    assert {one["code"]: one["counted"] for one in counted["people"]} == {"P7": True, "P8": False, "": True}
    assert "hasty.json: left out: it missed 1 of 2" in said and "again.json: left out" in said
    assert tally(key, [page.parent], missed_checks=1)["figures"]["method-a"]["value"] == 3.8
    assert tally(key, [page.with_name("hasty.json")])["figures"] == {}


@pytest.mark.parametrize("changes", [{"code": 7}, {"code": "x" * 101}, {"checks": {"9": 0}}, {"checks": [0]}])
def test_a_damaged_code_or_check_is_refused(changes, evaluation):
    page = make_study(evaluation, evaluation / "study")
    answer(page, "one", {"0": 0}, **changes)
    with pytest.raises(InputError, match=r"one\.json: damaged"):
        tally(page.with_name("key.json"), [page.parent])


def test_a_key_and_answers_of_format_1_are_counted(tmp_path, command):
    trials = [{"pair": "p", "methods": ["b", "a"]}, {"pair": "q", "methods": ["a", "b"]}]
    key = {"format": 1, "kind": "study key", "id": "s", "design": "pairs", "question": "?", "trials": trials}
    given = {"format": 1, "kind": "study answers", "study": "s", "participant": "1-2", "answers": {"0": 1, "1": 0}}
    for name, content in (("key", key), ("answers", given)):
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    assert command("study", "tally", tmp_path / "key.json", tmp_path) == (
        0,
        "participants: 1\na over b: 100% (n = 2)\n",
        "",
    )


def test_a_run_without_full_size_avatars_still_gives_a_study_and_says_so(evaluation, command):
    status, _, said = command("study", "make", evaluation, "-o", evaluation / "study")
    assert status == 0 and "evaluate again" in said


def test_choices_made_in_a_browser_reach_the_right_methods(evaluation):
    if (chromium := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("this test needs chromium on PATH")
    results = json.loads((evaluation / "results.json").read_text())
    table = results["engines"]["gan"]
    table["full_size_pairs"] = table["pairs"]
    for name, method in table["methods"].items():
        Image.new("RGB", (462 + WIDTHS[name], 512)).save(evaluation / f"full-{name}.png")
        method["full_size_outputs"] = dict.fromkeys(method["outputs"], f"full-{name}.png")
    (evaluation / "results.json").write_text(json.dumps(results))
    study = make_study(evaluation, evaluation / "study", trials=12)
    # The wider of two, by their sizes on the screen; the narrowest and the widest are called a tie.
    choose = """async () => {
        const buttons = [...document.querySelectorAll("#buttons button")], check = document.querySelector("#check");
        if (check) return buttons.find((button) => check.textContent.includes(`“${button.textContent}”`)).click();
        const pictures = [...document.querySelectorAll("#shown img")];
        await Promise.all(pictures.map((picture) => picture.decode()));
        const wider = pictures[1].width - pictures[0].width, heights = pictures.map((picture) => picture.height);
        buttons[Math.abs(wider) === 20 ? 1 : wider > 0 ? 2 : 0].click();
        return heights;
    }"""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        page = browser.new_page(offline=True, viewport={"width": 1366, "height": 700})
        page.goto(f"{study.as_uri()}?code=P")
        page.fill("#code", page.input_value("#code") + "7")
        page.click("#begin")
        heights = [page.evaluate(choose) for _ in range(15)]
        assert page.is_visible("#done")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(evaluation / "answers.json")
    assert heights.count([512, 512]) == 12
    assert [heights[start : start + 5].count(None) for start in (0, 5, 10)] == [1, 1, 1]
    counted = tally(study.with_name("key.json"), [evaluation / "answers.json"])
    assert {name: (figure["value"], figure["n"]) for name, figure in counted["figures"].items()} == {
        "method-a over method-b": (0, 4),
        "method-a over method-c": (0.5, 4),
        "method-b over method-c": (0, 4),
    }
    (person,) = counted["people"]
    assert (person["code"], person["checks_answered"], person["checks_missed"]) == ("P7", 3, 0)
