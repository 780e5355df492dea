from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.exemplar import painting
from portrait_style.images import write_labels
from portrait_style.parsing.regions import PALETTE
from portrait_style.web import visit as visiting
from portrait_style.web.command import LABEL_FILES
from portrait_style.web.corrections import Corrections, Stroke
from portrait_style.web.subjects import builtin_style

ACROSS = Stroke(region=ps.Region.HAT, width=0.1, points=[(0.1, 0.8), (0.9, 0.8)])


def downloaded(visit, style, settings):
    visit.prepare_download(style, settings)
    return np.array(Image.open(BytesIO(visit.download)))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("sketch", {"strength": 0.35, "brush": 1.5, "colours": "photo", "background": "clear", "seed": 3}),
        ("oil", {"frame": "face", "background": "keep"}),
        ("mint", {"strength": 0.6, "skin": "reference", "frame": "face"}),
        ("raven", {"frame": "photo", "seed": 1}),
    ],
)
def test_the_command_reproduces_the_download(name, settings, pair, tmp_path, run_line):
    path = tmp_path / "-it's $HOME & more.png"
    Image.fromarray(pair).save(path)
    visit, style = visiting.Visit(), builtin_style(name)
    visit.load_photo(path, path.name)
    assert np.array_equal(downloaded(visit, style, settings), run_line(visit.command(style, settings)))


def test_the_command_reproduces_corrections_to_an_own_style_with_a_builtin_name(visit, photo, tmp_path, run_line):
    Image.fromarray(photo[:, ::-1]).save(tmp_path / "oil", "PNG")
    visit.load_style(tmp_path / "oil", "oil", "exemplar")
    style = visit.style("exemplar", "own")
    plain = downloaded(visit, style, {})
    visit.photo_regions.strokes.append(ACROSS)
    photo_corrected = downloaded(visit, style, {})
    visit.artwork_regions(style).strokes.append(ACROSS)
    both_corrected = downloaded(visit, style, {})
    assert not np.array_equal(plain, photo_corrected) and not np.array_equal(photo_corrected, both_corrected)
    for option, regions in visit.corrected(style).items():
        write_labels(tmp_path / LABEL_FILES[option], regions.labels(), PALETTE)
    assert np.array_equal(both_corrected, run_line(visit.command(style, {})))


def test_a_download_enlarges_the_painting_that_the_preview_shows(visit, monkeypatch):
    monkeypatch.setattr(painting, "WORKING_PIXELS", (30_000, 40_000))
    style = builtin_style("oil")
    preview, full = visit.preview(style, {}), visit.prepare_download(style, {})
    assert len(preview.picture.rgb) < len(full.picture.rgb) == 375
    assert np.array_equal(preview.trace.field, full.trace.field)


def test_a_stroke_changes_only_what_it_covers(portrait):
    corrections = Corrections(portrait)
    corrections.strokes += [ACROSS, Stroke(region=ps.Region.GLASSES, width=0.02, points=[(1, 0)])]
    labels = corrections.labels()
    assert (labels[285:315, 30:270] == ps.Region.HAT).all() and labels[0, -1] == ps.Region.GLASSES
    assert np.array_equal(labels[10:275], portrait.labels[10:275])
    assert not np.array_equal(labels, portrait.labels)


def test_corrections_to_a_builtin_artwork_stay_with_their_visit(visit):
    style = builtin_style("oil")
    visit.artwork_regions(style).strokes.append(ACROSS)
    assert list(visit.corrected(style)) == ["style_labels"]
    assert not visiting.Visit().artwork_regions(style).strokes


def test_a_new_photo_starts_without_corrections(visit, photo_file):
    visit.photo_regions.strokes.append(ACROSS)
    visit.load_photo(photo_file, "next.jpg")
    assert not visit.corrected(builtin_style("oil"))


def test_a_note_calls_a_style_by_its_uploaded_name(visit, tmp_path):
    Image.linear_gradient("L").save(tmp_path / "upload", "PNG")
    visit.load_style(tmp_path / "upload", "canvas.png", "exemplar")
    (note,) = visit.preview(visit.style("exemplar", "own"), {}, 100).trace.notes
    assert note.startswith("canvas.png: no face")


@pytest.mark.parametrize("name", ["own", "mint", "README.md"])
def test_a_style_is_never_a_path_or_another_engines(visit, name):
    with pytest.raises(ps.InputError, match="Pick a style"):
        visit.style("exemplar", name)


def test_idle_and_surplus_visits_end(monkeypatch):
    monkeypatch.setattr(visiting, "MOST_VISITS", 2)
    visits = visiting.Visits()
    idle, surplus = visits.begin(), visits.begin()
    visits[surplus].last_seen -= 1
    active = visits.begin()
    visits[idle].last_seen -= visiting.IDLE_SECONDS + 1
    visits.end_idle()
    assert visits[active]
    for key in (idle, surplus):
        with pytest.raises(ps.InputError, match="Reload"):
            visits[key]
