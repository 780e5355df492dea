import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.ahead import ahead
from portrait_style.pipelines import jobs
from portrait_style.pipelines.output_paths import unique_names
from portrait_style.pipelines.packing import pack
from portrait_style.pipelines.stamps import style_digest
from portrait_style.styles.sources import with_sources


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def run(*arguments, **options):
    return list(ps.stylize_files(*arguments, **options))


def test_a_tree_is_mirrored_with_the_pixels_of_single_calls(album, tmp_path, pixels):
    outcomes = run(album("a.jpg", "a.png", "deep/er/b.webp"), "oil", tmp_path / "out", seed=3)
    assert tree(tmp_path / "out") == ["a.jpg.png", "a.png.png", "deep/er/b.png"]
    stylizer = ps.Stylizer("oil", seed=3)
    for outcome in outcomes:
        assert np.array_equal(pixels(outcome.output), stylizer(outcome.input))
        Image.open(outcome.output).verify()  # The stamp's checksum too.


def test_several_styles_give_every_pair(album, tmp_path, pixels, heads):
    photos = album("a.png")
    outcomes = run([photos, photos / "a.png"], ["sketch", heads[5]], tmp_path / "out")
    assert tree(tmp_path / "out") == ["sketch/a.png", "sketch/photos/a.png", "style-2/a.png", "style-2/photos/a.png"]
    assert np.array_equal(pixels(outcomes[1].output), ps.stylize(heads[0], heads[5]))
    assert outcomes[1].faces == 1


def test_names_never_collide_whatever_their_case():
    names = ["a.jpg", "A.JPG", "a.png", "a.jpg.png", "a.jpg", "b.jpg"]
    results = [str(name) for name in unique_names([Path(name) for name in names], [".png"] * 6)]
    assert len({name.casefold() for name in results}) == 6
    assert results[-1] == "b.png"


def test_bad_pictures_are_reported_and_the_rest_go_on(album, tmp_path, command):
    photos = album("good.png")
    (photos / "broken.jpg").write_bytes(b"\xff\xd8\xff nonsense")
    (photos / "dangling.png").symlink_to("nowhere")
    Image.new("RGB", (64, 64), "grey").save(photos / "blank.png")
    (tmp_path / "empty").mkdir()
    status, out, err = command(
        "stylize", photos, tmp_path / "empty", "--style", "oil", "-o", tmp_path / "out", "--json"
    )
    records = {Path(record["input"]).stem: record for record in map(json.loads, out.splitlines())}
    assert status == 1
    assert tree(tmp_path / "out") == ["photos/good.png"]
    assert (records["good"]["faces"], "error" in records["good"]) == (1, False)
    assert records["good"]["timings"]["synthesis"] > 0
    for name, cause in {"blank": "no face", "broken": "damaged", "dangling": "no such", "empty": "no pictures"}.items():
        assert cause in records[name]["error"]
        assert records[name]["error"] in err
    assert err.endswith("1 painted, 0 already done, 4 failed\n")


def test_an_unforeseen_failure_is_that_picture_s_alone(album, tmp_path, monkeypatch):
    def encode_png(picture, original=jobs.encode_png):
        if picture.name.endswith("a.png"):
            raise MemoryError
        return original(picture)

    monkeypatch.setattr(jobs, "encode_png", encode_png)
    first, second = run(album("a.png", "b.png"), "oil", tmp_path / "out")
    assert "a.png: out of memory" in str(first.error)
    assert second.output.exists()


def test_an_output_folder_inside_the_input_is_not_read(album):
    photos = album("a.png")
    run(photos, "oil", photos / "out")
    assert [outcome.skipped for outcome in run(photos, "oil", photos / "out")] == [True]


def test_photos_are_never_overwritten(album, tmp_path):
    photos = album("a.png", "sub/a.png")
    before = (photos / "sub/a.png").read_bytes()
    with pytest.raises(ps.OutputError, match="is an input"):
        run(photos, "oil", photos, overwrite=True)
    for source in (photos, [photos / "sub/a.png"]):
        [outcome] = run(source, "oil", photos / "sub", overwrite=True)
        assert "is an input" in str(outcome.error)
    assert (photos / "sub/a.png").read_bytes() == before


@pytest.mark.parametrize("change", ["setting", "style", "photo", "truncation", "stranger"])
def test_only_the_very_same_job_counts_as_done(album, tmp_path, heads, change):
    photos, style, result = album("a.png"), tmp_path / "style.png", tmp_path / "out/a.png"
    Image.fromarray(heads[3]).save(style)
    run(photos, style, tmp_path / "out")
    [again] = run(photos, shutil.copy(style, tmp_path / "moved.png"), tmp_path / "out", threads=1)
    assert (again.skipped, again.faces) == (True, 1)

    settings = {"seed": 1} if change == "setting" else {}
    if change == "truncation":
        result.write_bytes(result.read_bytes()[:-5])
    elif change != "setting":
        Image.fromarray(heads[9]).save({"style": style, "photo": photos / "a.png", "stranger": result}[change])
    before = result.read_bytes()
    [refused] = run(photos, style, tmp_path / "out", **settings)
    assert "--overwrite" in str(refused.error)
    assert result.read_bytes() == before
    [redone] = run(photos, style, tmp_path / "out", overwrite=True, **settings)
    assert (redone.error, redone.skipped) == (None, False)
    assert result.read_bytes() != before


def test_a_killed_run_is_finished_by_the_next(album, tmp_path):
    photos, output = album(*(f"{number:02}.png" for number in range(12))), tmp_path / "out"
    call = [sys.executable, "-m", "portrait_style", "stylize", photos, "--style", "oil", "-o", output, "--threads", "1"]
    with subprocess.Popen(call, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    done = {path: path.stat().st_ino for path in output.glob("[0-9]*.png")}
    assert 0 < len(done) < 12
    leftover = output / f".partial-{'0' * 16}.png"
    leftover.touch()
    os.utime(leftover, (0, 0))
    outcomes = run(photos, "oil", output)
    assert {outcome.output: outcome.output.stat().st_ino for outcome in outcomes if outcome.skipped} == done
    assert tree(output) == tree(photos)


def test_nothing_is_painted_before_it_is_asked_for(album, tmp_path):
    ps.stylize_files(album("a.png"), "oil", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_work_stays_within_its_window_and_stops_with_the_reader():
    taken, threads = [], threading.active_count()
    results = ahead(lambda item: item * 2, (taken.append(item) or item for item in range(10**9)), 2, 4)
    assert [next(results) for _ in range(3)] == [0, 2, 4]
    results.close()
    assert (len(taken), threading.active_count()) == (6, threads)


@pytest.mark.parametrize("other_seed", [0, 1])
def test_what_another_run_writes_meanwhile_is_kept(album, tmp_path, monkeypatch, other_seed):
    photos, result, first = album("a.png"), tmp_path / "out/a.png", []

    def encode_png(picture):
        monkeypatch.undo()
        first.append(run(photos, "oil", tmp_path / "out", seed=other_seed)[0].output.read_bytes())
        return jobs.encode_png(picture)

    monkeypatch.setattr(jobs, "encode_png", encode_png)
    [second] = run(photos, "oil", tmp_path / "out")
    assert [result.read_bytes()] == first
    assert (second.skipped, "--overwrite" in str(second.error)) == (other_seed == 0, other_seed != 0)


def test_an_open_style_is_known_by_its_bytes_and_is_not_overwritten(album, tmp_path):
    photos = album("a.png", "sub/a.png")
    with (photos / "sub/a.png").open("rb") as style:
        [refused] = run(photos / "a.png", style, photos / "sub", overwrite=True)
        run(photos / "a.png", style, tmp_path / "out")
    assert "is an input" in str(refused.error)
    assert run(photos / "a.png", (photos / "sub/a.png").read_bytes(), tmp_path / "out")[0].skipped


def test_other_networks_in_the_same_folder_make_another_job(tmp_path):
    digests = set()
    for content in (b"first", b"second"):
        (tmp_path / "parser.onnx").write_bytes(content)
        digests.add(style_digest("oil", ps.Settings(networks=tmp_path)))
    assert len(digests) == 2
    assert with_sources(ps.Settings(networks="none"), pack) == {"networks": "none"}
