"""The page's jobs, without a browser."""

import base64
from io import BytesIO
from urllib.parse import unquote

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import portrait_style as ps
from portrait_style.exemplar import painting
from portrait_style.web import visits
from portrait_style.web.corrections import brushed_labels, retake_masks
from portrait_style.web.job import Job, RegionStroke, Stroke
from portrait_style.web.scene import Scene

KEY = {"X-Visit": "k" * 32}
ACROSS = {"width": 0.1, "points": [[0.1, 0.8], [0.9, 0.8]]}
HAT = ACROSS | {"region": ps.Region.HAT}
MOVE = {"face": 0, "landmark": 48, "point": [0.42, 0.37]}


@pytest.fixture
def send(client):
    def sent(path, file="photo", **query):
        return client.put(
            f"/page/files/{file}", params={"name": path.name} | query, content=path.read_bytes(), headers=KEY
        )

    return sent


@pytest.fixture
def ask(client):
    def asked(kind, photo=None, **job):
        job = {"photo": {"file": "photo"} | (photo or {}), "style": "oil"} | job
        return client.post(f"/page/{kind}", json=job, headers=KEY)

    return asked


def pixels(content):
    if isinstance(content, str):
        content = base64.b64decode(content.partition(",")[2])
    return np.array(Image.open(BytesIO(content)))


@pytest.fixture
def agree(ask, run_line, tmp_path):
    """Checks that the command, given the files that it links to, writes the download. Gives both."""

    def check(uploads, **job):
        (folder := tmp_path / "terminal").mkdir(exist_ok=True)
        command = ask("command", **job).json()
        for file in command["files"]:
            made = None if file["upload"] else ask(f"input?name={file['name']}", **job).content
            (folder / file["name"]).write_bytes(made or uploads[file["upload"]].read_bytes())
        download = pixels(ask("download", **job).content)
        assert np.array_equal(download, run_line(command["line"], folder))
        return download, command["line"]

    return check


@pytest.mark.parametrize(
    ("style", "settings", "suffix"),
    [
        (
            "sketch",
            {"strength": 0.35, "brush": 1.5, "background": "clear", "seed": 3, "faces": [1], "size": 200},
            "png",
        ),
        ("oil", {"frame": "face", "background": "keep", "size": 128, "dpi": 300}, "jpg"),
        ("mint", {"engine": "gan", "strength": 0.6, "blend_with": "raven", "faces": [1]}, "webp"),
        ("raven", {"engine": "gan", "frame": "photo", "size": 200}, "png"),
    ],
)
def test_the_command_writes_the_download(style, settings, suffix, pair_file, send, agree):
    path = pair_file.rename(pair_file.with_name("-it's $HOME & more.png"))
    send(path)
    _, line = agree({"photo": path}, style=style, settings=settings, format=suffix)
    assert line.endswith(f".{suffix} --overwrite")


def test_so_it_does_with_every_correction_and_one_name_for_both_files(photo, tmp_path, send, ask, agree):
    paths = {"photo": tmp_path / "oil", "art": tmp_path / "art" / "oil"}
    paths["art"].parent.mkdir()
    Image.fromarray(np.rot90(photo)).save(paths["photo"], "PNG")
    Image.fromarray(photo[:, ::-1]).save(paths["art"], "PNG")
    send(paths["photo"])
    send(paths["art"], "art", engine="exemplar")
    job = {"style": "art", "settings": {"size": 128}}
    _, line = agree(paths, photo={}, **job)
    assert "./oil --style ./artwork-oil " in line

    work, artwork = {"turns": 1}, {}
    steps = [(work, "strokes", HAT), (work, "moves", MOVE), (work, "retakes", ACROSS)]
    last = pixels(ask("download", photo=work, **job).content)
    for corrections, name, one in [*steps, (artwork, "strokes", HAT), (artwork, "moves", MOVE)]:
        corrections[name] = [one]
        before, last = last, pixels(ask("download", photo=work, artwork=artwork, **job).content)
        assert not np.array_equal(before, last), name
    download, _ = agree(paths, photo=work, artwork=artwork, **job)
    assert np.array_equal(pixels(ask("preview", photo=work, artwork=artwork, **job).json()["picture"]), download)


def test_a_download_enlarges_the_painting_that_the_preview_shows(portrait, monkeypatch):
    monkeypatch.setattr(painting, "WORKING_PIXELS", (30_000, 40_000))
    visit = visits.Visit()
    visit.photos.put("photo", portrait.picture)
    for work, size in [({}, None), ({"strokes": [HAT], "moves": [MOVE]}, 333)]:
        scene = Scene(visit, Job(photo={"file": "photo"} | work, style="oil", settings={"size": size}))
        preview, full = scene.preview(), scene.painting()
        assert len(preview.picture.rgb) < len(full.picture.rgb) == (size or 375)
        assert np.array_equal(preview.trace.field, full.trace.field)


def test_a_dot_in_a_far_corner_leaves_an_avatar_as_it_was(photo_file, send, ask):
    send(photo_file)
    job = {"style": "mint", "settings": {"engine": "gan"}}
    dot = {"region": ps.Region.HAT, "width": 0.04, "points": [[0.03, 0.97]]}
    assert ask("download", **job).content == ask("download", photo={"strokes": [dot]}, **job).content


def test_an_avatar_says_where_in_the_photo_its_points_lie(photo_file, portrait, send, ask):
    send(photo_file)
    places = ask("preview", settings={"frame": "face", "size": 64}).json()["places"]
    left, right = portrait.faces[0].anchors[:2]
    assert np.abs(np.multiply(places["grid"][8][8], (300, 375)) - (left + right) / 2).max() < 2
    assert places["scale"] == pytest.approx(np.linalg.norm(right - left) / 0.26 / 375, rel=0.15)


def test_a_stroke_changes_only_what_it_covers(portrait):
    labels = brushed_labels(portrait, [RegionStroke(**HAT), RegionStroke(region=5, width=0.02, points=[(1, 0)])])
    assert (labels[285:315, 30:270] == ps.Region.HAT).all() and labels[0, -1] == ps.Region.GLASSES
    assert np.array_equal(labels[10:275], portrait.labels[10:275])
    assert not np.array_equal(labels, portrait.labels)


def test_retakes_share_a_mask_unless_one_covers_another():
    here, there = (Stroke(width=0.1, points=[(x, 0.5)]) for x in (0.2, 0.8))
    first, second = retake_masks([here, there, here], (100, 100))
    assert (first[50, 20], first[50, 80], second[50, 20], second[50, 80]) == (255, 255, 255, 0)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "HEIF"])
def test_an_upload_is_read_as_the_api_reads_it(kind, photo, tmp_path, send, ask):
    path = tmp_path / "é"
    if kind == "HEIF":
        pillow_heif.from_pillow(Image.fromarray(photo)).save(path, quality=50)
    else:
        stored = np.dstack([photo, photo[..., 0] | 128]) if kind == "PNG" else photo[..., 1].astype(np.uint16) * 257
        Image.fromarray(stored).save(path, kind)
    assert send(path).json().startswith("data:image/")
    download = ask("download", settings={"size": 64})
    assert unquote(download.headers["content-disposition"]).endswith("''é-oil.png")
    assert np.array_equal(pixels(download.content), ps.stylize(path, "oil", size=64))


def test_messages_speak_of_controls(send, ask, tmp_path):
    assert send(ps.builtin_styles()["mint"].path, engine="exemplar").json()["detail"].endswith("choose Anime first")
    Image.new("RGB", (64, 64)).save(tmp_path / "wall.png")
    send(tmp_path / "wall.png")
    assert ask("preview").json()["detail"] == "wall.png: no face found. If it lies on its side, click Turn."


def test_a_job_names_no_path(photo_file, send, ask):
    send(photo_file)
    assert ask("preview", style=str(photo_file)).status_code == 410
    for name in ("blend_with", "weights", "networks", "style_labels"):
        refused = ask("preview", style="mint", settings={"engine": "gan", name: str(photo_file)}).json()["detail"]
        assert "cannot be set over HTTP" in refused or "is sent as a file" in refused


def test_pictures_belong_to_their_visit_while_that_lasts(client, photo_file, send):
    def status(key):
        return client.post("/page/photo", json={"file": "photo"}, headers=key).status_code

    send(photo_file)
    assert (status(KEY), status({"X-Visit": "o" * 32}), status({})) == (200, 410, 422)
    client.delete("/page/visit", headers=KEY)
    assert status(KEY) == 410


def test_idle_and_surplus_visits_end(monkeypatch):
    monkeypatch.setattr(visits, "MOST_VISITS", 2)
    held = visits.Visits()
    idle, surplus = held.begin("idle"), held.begin("surplus")
    assert held["idle"] is idle
    active = held.begin("active")
    assert held["surplus"] is not surplus
    idle.last_seen -= visits.IDLE_SECONDS + 1
    held.end_idle()
    assert held["active"] is active and held["idle"] is not idle


def test_a_further_retake_paints_only_itself_and_previews_the_download(photo_file, send, ask, monkeypatch):
    composed, compose = [], painting.compose
    monkeypatch.setattr(painting, "compose", lambda *given, **named: composed.append(1) or compose(*given, **named))
    send(photo_file)
    for count in range(3):
        job = {"photo": {"retakes": [ACROSS] * count}, "settings": {"background": "clear" if count else "paint"}}
        ask("preview", **job)
        composed.clear()
        job["photo"]["retakes"].append(ACROSS)
        shown = pixels(ask("preview", **job).json()["picture"])
        assert len(composed) == 1
        assert np.array_equal(shown, pixels(ask("download", **job).content))
