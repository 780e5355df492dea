import numpy as np
import pytest

from portrait_style.datasets.faces import LANDMARK_COLUMNS, read_faces
from portrait_style.errors import InputError

POINTS = np.arange(136).reshape(68, 2) + 0.5


@pytest.mark.parametrize("spelling", [str.lower, str.upper, " {} ".format])
@pytest.mark.parametrize(("delimiter", "decimal"), [(",", "."), (";", "."), (";", ","), ("\t", ".")])
def test_a_spreadsheet_s_list_is_read(tmp_path, delimiter, decimal, spelling):
    header = map(spelling, ["file", *LANDMARK_COLUMNS])
    row = ['"Me, again; 2.jpg"', *(str(value).replace(".", decimal) for value in POINTS.flat)]
    (tmp_path / "a.csv").write_text(f"{delimiter.join(header)}\n{delimiter.join(row)}\n")
    [face] = read_faces(tmp_path / "a.csv")
    assert face.file == tmp_path / "Me, again; 2.jpg"
    assert np.array_equal(face.landmarks, POINTS)


@pytest.mark.parametrize(
    ("header", "missing"), [(["name", *LANDMARK_COLUMNS], "file"), (["file", *LANDMARK_COLUMNS[:-1]], "y67")]
)
def test_the_column_that_is_missing_is_named(tmp_path, header, missing):
    (tmp_path / "a.csv").write_text(",".join(header))
    with pytest.raises(InputError, match=rf"a\.csv: the header lacks {missing};"):
        read_faces(tmp_path / "a.csv")
