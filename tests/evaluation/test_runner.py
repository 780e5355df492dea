import base64
import dataclasses
import json
import re
import shutil
from io import BytesIO

import numpy as np
import onnxruntime
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.evaluation import instruments
from portrait_style.evaluation.plan import Plan
from portrait_style.evaluation.runner import evaluate
from portrait_style.evaluation.study import make_study
from portrait_style.parsing.geometry import shrink

AWKWARD = "<i>&wall"


@pytest.fixture(scope="module")
def plan(tmp_path_factory, photo, pair, astronaut):
    root = tmp_path_factory.mktemp("pictures")
    first, second = shrink(photo[:240, 30:270], 160, 160), shrink(astronaut[0][:260, 95:355], 160, 160)
    folders = {
        "photos": {"first": first, "second": second, "group": pair[:280], AWKWARD: np.full_like(first, 90)},
        "exemplars": {"art": first[:, ::-1] // 48 * 48},
        "references": {"warm": first[:, ::-1], "cold": second[..., ::-1]},
        "copies": {"first": first, "second": second},
    }
    for folder, pictures in folders.items():
        (root / folder).mkdir()
        for name, rgb in pictures.items():
            Image.fromarray(rgb).save(root / folder / f"{name}.png")
    (root / "photos/broken.jpg").write_text("no picture")
    return Plan(
        **{name: root / name for name in ("photos", "exemplars", "references")},
        variant=("mild strength=0.2",),
        compare={"exemplar:copy": str(root / "copies")},
        costly_pairs=1,
        shown_pairs=2,
        max_size=256,
        skip=("memory",),
        threads=1,
    )


@pytest.fixture(scope="module")
def run(plan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, evaluate(plan, folder)


def test_both_engines_are_scored_on_the_same_photos(run):
    folder, results = run
    assert json.loads((folder / "results.json").read_text())["engines"] == results["engines"]
    painted, drawn = results["engines"]["exemplar"]["methods"]["mild"], results["engines"]["gan"]["methods"]["default"]
    assert [row["photo"] for row in painted["rows"]] == [row["photo"] for row in drawn["rows"]]
    counts = {name: figure["n"] for name, figure in painted["figures"].items()}
    assert counts == {"rank1": 2, "distance": 2, "style_gain": 3, "drift": 3, "energy": 1, "wall": 1, "cpu": 1}
    assert all(row["photo_cheek"] != row["painted_cheek"] for row in painted["rows"])
    assert drawn["figures"]["avatar_likeness"]["n"] == 2 and "photo_cheek" not in drawn["rows"][0]
    assert {"fid", "kid", "diversity", "reference_following", "content_following"} < drawn["figures"].keys()
    assert "synthesis" in painted["stages"] and "generator" in drawn["stages"]
    assert results["engines"]["gan"]["yardsticks"]["untouched photos"]["figures"]["kid"]["n"] == 3
    assert results["weights"].keys() == {"likeness", "style", "avatar-likeness", "fid", "diversity"}


def test_the_outputs_are_those_of_stylize(plan, run):
    folder, results = run
    for engine, name, styles, settings in (
        ("exemplar", "mild", plan.exemplars, {"strength": 0.2}),
        ("gan", "default", plan.references, {"size": 128}),
    ):
        row = next(row for row in results["engines"][engine]["methods"][name]["rows"] if row["photo"] == "first")
        made = ps.stylize(plan.photos / "first.png", styles / f"{row['style']}.png", engine, threads=1, **settings)
        np.testing.assert_array_equal(Image.open(folder / row["output"]), made)


def test_a_study_shows_the_avatars_that_a_user_gets(plan, run, tmp_path):
    folder, table = run[0], run[1]["engines"]["gan"]
    pair, place = next(iter(table["methods"]["default"]["full_size_outputs"].items()))
    photo, style = pair.split("__")
    made = ps.stylize(plan.photos / f"{photo}.png", plan.references / f"{style}.png", "gan", threads=1)
    np.testing.assert_array_equal(Image.open(folder / place), made)
    said = []
    page = make_study(folder, tmp_path, engine="gan", design="ratings", say=said.append)
    study = json.loads(re.findall(r"const study = (.*);", page.read_text(encoding="utf-8"))[0])
    shown = [study["pictures"][one] for trial in study["trials"] for one in (trial["photo"], *trial["shown"])]
    assert [Image.open(BytesIO(base64.b64decode(one.partition(",")[2]))).size for one in shown] == [made.size] * 4
    assert "more --shown-pairs" in said[0]


def test_every_measure_is_also_given_by_skin_tone(run):
    for table in run[1]["engines"].values():
        for method in table["methods"].values():
            for name, figure in method["figures"].items():
                parts = [figures[name] for figures in method["by_tone"].values() if name in figures]
                assert parts and (name in ("fid", "kid") or sum(part["n"] for part in parts) == figure["n"]), name


def test_a_method_that_copies_the_photos_keeps_all_likeness_and_gains_no_style(run):
    methods = run[1]["engines"]["exemplar"]["methods"]
    copy = {name: figure["value"] for name, figure in methods["copy"]["figures"].items()}
    assert copy == pytest.approx({"rank1": 1, "distance": 0, "style_gain": 0, "drift": 0}, abs=1e-6)
    change = methods["copy"]["against_first"]["distance"]["value"]
    assert change == pytest.approx(-methods["mild"]["figures"]["distance"]["value"]) and change < 0


def test_a_rival_joins_one_table_and_square_photos_leave_it_to_the_user(plan, run, command, tmp_path):
    assert list(run[1]["engines"]["gan"]["methods"]) == ["default"]
    given = [word for name in ("photos", "exemplars", "references") for word in (f"--{name}", getattr(plan, name))]
    status, _, complaint = command("evaluate", *given, "--compare", f"copy={plan.photos.parent}/copies", "-o", tmp_path)
    assert status == 2 and "--compare exemplar:copy=DIR for paintings" in complaint and "gan:copy=DIR" in complaint
    assert not any(tmp_path.iterdir())


def test_a_rival_finds_its_table_by_its_names_or_by_one_photo_that_is_not_square(plan, run, tmp_path):
    folder = shutil.copytree(run[0], tmp_path / "again")
    rivals = {"heads": "inputs/gan/photos", "whole": "inputs/exemplar/photos", "named": "outputs/gan/default"}
    compare = {name: str(run[0] / place) for name, place in rivals.items()}
    results = evaluate(dataclasses.replace(plan, compare=compare, measure=("skin",)), folder)
    tables = {engine: list(table["methods"]) for engine, table in results["engines"].items()}
    assert tables == {"exemplar": ["mild", "whole"], "gan": ["default", "heads", "named"]}
    assert "whole: taken for paintings, by its pictures' names and shapes" in results["notes"]


def test_what_is_left_out_is_reported(run):
    notes = "\n".join(run[1]["notes"])
    for words in (f"{AWKWARD}.png: no face", "broken.jpg", "group.png: shows 2 faces", "2 of the 3", "among 2 people"):
        assert words in notes


def test_the_report_stands_alone_and_keeps_names_as_text(run):
    page = (run[0] / "report.html").read_text(encoding="utf-8")
    assert set(re.findall(r'(?:src|href)="([^#].{4})', page)) == {"data:"}
    assert page.rindex('class="sheet"') < page.index("<h3>") < page.index('class="tone"')
    assert page.count("image/svg+xml") >= 3
    assert AWKWARD not in page and "&lt;i&gt;&amp;wall" in page
    assert all(label in page for label in run[1]["weights"].values())


def test_a_second_run_redoes_only_what_is_missing_or_changed(plan, run, tmp_path, monkeypatch):
    folder = shutil.copytree(run[0], tmp_path / "again")
    (folder / run[1]["engines"]["exemplar"]["methods"]["mild"]["rows"][0]["output"]).write_bytes(b"cut short")
    renders, render = [], ps.Stylizer.render
    monkeypatch.setattr(ps.Stylizer, "render", lambda *given, **named: renders.append(1) or render(*given, **named))
    for network in ("FaceDescriptor", "GramMatrices", "HeadDescriptor", "InceptionFeatures", "Lpips"):
        monkeypatch.setattr(instruments, network, None)
    assert evaluate(plan, folder) == run[1]
    assert len(renders) == 1
    changed = {"variant": ("mild strength=0.9",), "measure": ("skin",), "references": None, "compare": {}, "pairs": 1}
    evaluate(dataclasses.replace(plan, **changed), folder)
    assert len(renders) == 2


def test_the_command_runs_one_engine_with_chosen_measures(plan, command, tmp_path):
    given = ["--photos", plan.photos, "--references", plan.references, "--anime", plan.photos, "--pairs", 2]
    status, printed, _ = command("evaluate", *given, "--measure", "memory", "--measure", "fid", "-o", tmp_path / "new")
    assert (status, printed.split()) == (0, [str(tmp_path / "new" / name) for name in ("results.json", "report.html")])
    ((engine, table),) = json.loads((tmp_path / "new/results.json").read_text())["engines"].items()
    assert (engine, table["methods"]["default"]["figures"].keys()) == ("gan", {"memory", "fid", "kid"})
    assert table["real_anime"] == {"count": 4, "separate": True}
    assert [(one["figures"]["kid"]["n"], one["against"]) for one in table["yardsticks"].values()] == [(2, 4)] * 2


def test_a_run_that_cannot_start_writes_nothing(plan, command, tmp_path):
    given = ["evaluate", "--photos", plan.photos, "--references", plan.references, "--pairs", 1, "--measure", "skin"]
    (tmp_path / "report.html").write_text("mine")
    new = ["-o", tmp_path / "new"]
    refusals = [
        (["-o", tmp_path], 1, "is no evaluation's"),
        (["-o", plan.photos / "new"], 1, "into its input"),
        ([*new, "--compare", f"other={plan.exemplars}"], 1, "holds no output"),
        ([*new, "--variant", f"mine weights={tmp_path}/absent.onnx"], 1, "absent.onnx"),
        ([*new, "--anime", tmp_path / "absent"], 1, "no such folder"),
    ]
    if "CUDAExecutionProvider" not in onnxruntime.get_available_providers():
        refusals.append(([*new, "--device", "cuda"], 2, "onnxruntime-gpu"))
    for more, expected, words in refusals:
        status, printed, complaint = command(*given, *more)
        assert (status, printed) == (expected, "") and words in complaint
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
