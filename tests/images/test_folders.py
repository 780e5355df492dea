import pytest

from portrait_style.errors import InputError
from portrait_style.images import list_pictures


def create(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return [folder / name for name in names]


def test_pictures_are_sorted_and_clutter_is_skipped(tmp_path):
    folder = tmp_path / ".data [1]"
    pictures = create(folder, ["a.JPG", "b.png/c.heic", "b.png/d/e.webp", "写真.tiff"])
    create(folder, ["._a.JPG", ".cache/f.png", "__MACOSX/g.jpg", "Thumbs.db", "notes.txt"])
    assert list_pictures(folder) == pictures


def test_linked_folders_are_followed_once(tmp_path):
    create(tmp_path, ["set/a.png", "elsewhere/b.png"])
    (tmp_path / "set/more").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "set/loop").symlink_to(tmp_path / "set")
    assert list_pictures(tmp_path / "set") == [tmp_path / "set/a.png", tmp_path / "set/more/b.png"]


@pytest.mark.parametrize(
    ("name", "cause"), [("missing", "no such folder"), ("a.png", "not a folder"), ("texts", "no pictures")]
)
def test_a_useless_folder_is_refused(tmp_path, name, cause):
    create(tmp_path, ["a.png", "texts/a.txt"])
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        list_pictures(tmp_path / name)
