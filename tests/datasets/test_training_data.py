import numpy as np
import pytest
import torch
from PIL import Image

import portrait_style as ps
from portrait_style.datasets.avatars import align_folders, aligned_files
from portrait_style.datasets.bank import Mixture, PictureBank, view_points
from portrait_style.datasets.faces import LabelledFace, read_faces, write_faces
from portrait_style.datasets.regions import RegionBank, read_allowed_regions
from portrait_style.datasets.teachers import label_aligned
from portrait_style.images import read_picture
from portrait_style.parsing.regions import PALETTE

CPU = torch.device("cpu")


def test_a_list_of_faces_keeps_unknown_points_and_odd_names(portrait, tmp_path):
    landmarks = portrait.faces[0].landmarks.copy()
    landmarks[:3] = np.nan
    anchors = portrait.faces[0].anchors
    written = [
        LabelledFace(tmp_path / "=1+1, [é].jpg", anchors, landmarks),
        LabelledFace(tmp_path / "b.jpg", anchors, None, 0.4),
    ]
    write_faces(tmp_path / "faces.csv", written)
    first, second = read_faces(tmp_path / "faces.csv")
    assert first.file == written[0].file
    assert np.allclose(first.landmarks, landmarks, atol=0.06, equal_nan=True)
    assert np.allclose([first.anchors, second.anchors], anchors, atol=0.06)
    assert (second.landmarks, second.score) == (None, 0.4)


def test_a_row_that_is_short_of_points_is_refused(tmp_path):
    header = ",".join(f"{axis}{index}" for index in range(68) for axis in "xy")
    (tmp_path / "faces.csv").write_text(f"file,{header}\na.jpg{',1' * 130}\n")
    with pytest.raises(ps.InputError, match=r"faces\.csv, line 2"):
        read_faces(tmp_path / "faces.csv")


def test_a_view_shows_a_point_where_it_says():
    torch.manual_seed(0)
    rgb = np.zeros((100, 160, 3), np.uint8)
    rgb[38:43, 88:93] = 255
    bank, index = PictureBank([rgb], 200, CPU), torch.zeros(6, dtype=torch.long)
    views, points = bank.random_views(index, (1.5, 2), 0.05, 0.5), view_points(64, CPU)
    spots = bank.sample(index, bank.grid(index, views, points), "border")[:, 0, ..., None]
    seen = (spots * points).sum((1, 2)) / spots.sum((1, 2))
    torch.testing.assert_close(seen, views.locate(torch.tensor([[[90.0, 40]]] * 6))[:, 0], atol=0.01, rtol=0)
    assert 0 < views.mirrored.sum() < 6


def test_a_sets_share_is_its_weight_times_the_root_of_its_size():
    torch.manual_seed(0)
    drawn = Mixture([4, 100], CPU, [5, 1]).draw(20_000)
    assert (drawn < 4).float().mean() == pytest.approx(0.5, abs=0.02)
    assert drawn.max() == 103


def test_labels_may_come_from_an_editor_but_must_fit_their_picture(portrait, tmp_path):
    Image.fromarray(portrait.rgb).save(tmp_path / "a.jpg")
    with pytest.raises(ps.InputError, match=r"a\.jpg.*no labels"):
        RegionBank([("regions", tmp_path)], CPU)
    Image.fromarray(PALETTE[portrait.labels]).save(tmp_path / "a.png")
    assert np.array_equal(read_allowed_regions(tmp_path / "a.jpg", "regions") == 4, portrait.labels == ps.Region.HAIR)
    Image.fromarray(portrait.labels.T.copy()).save(tmp_path / "a.png")
    with pytest.raises(ps.InputError, match="300×375, but its labels are 375×300"):
        RegionBank([("regions", tmp_path)], CPU)


def test_aligning_turns_photos_upright_and_leaves_out_those_without_a_face(photo, tmp_path):
    photos, aligned = tmp_path / "photos", tmp_path / "aligned"
    photos.mkdir()
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(photo).save(photos / "a.png")
    Image.fromarray(np.rot90(photo)).save(photos / "b.PNG", exif=exif)
    Image.new("RGB", (64, 64)).save(photos / "c.png")
    align_folders([photos], [photos], aligned)
    faces, anime, drawings, _ = aligned_files(aligned)
    assert (len(faces), len(anime)) == (2, 3)
    assert np.array_equal(*(read_picture(file).rgb for file in faces))
    assert {read_picture(file).rgb.shape for file in (*anime, *drawings)} == {(256, 256, 3)}
    with pytest.raises(ps.OutputError, match="holds other pictures"):
        align_folders([photos], [photos], photos)


def test_a_roughly_aligned_set_is_registered_to_its_mean(photo, tmp_path):
    shifts = [(0, 0), (6, 0), (-6, 0), (0, 6), (0, -6)]
    files = [tmp_path / f"{index}.png" for index in range(5)]
    for file, (x, y) in zip(files, shifts, strict=True):
        Image.fromarray(photo[22 - y : 214 - y, 54 - x : 246 - x]).save(file)
    faces = list(label_aligned(files, np.array([(74, 79), (118, 82), (95, 123)]) / 192))
    moves = [(face.anchors - faces[0].anchors).mean(0) for face in faces]
    assert np.abs(np.subtract(moves, shifts)).max() < 3
