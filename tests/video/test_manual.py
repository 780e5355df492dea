import re
import shlex
from pathlib import Path

from PIL import Image

PAGE = (Path(__file__).parents[2] / "docs/video.md").read_text(encoding="utf-8")


def test_the_examples_of_the_manual_run(tmp_path, monkeypatch, command, write_clip, shot):
    monkeypatch.chdir(tmp_path)
    write_clip("clip.mp4", [frame[:120, 20:140] for frame in shot[:3]])
    for name in ("photo.png", "key.png", "later-key.png"):
        Image.fromarray(shot[0][:120, 20:140]).save(name)
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                assert command(*shlex.split(line)[1:])[0] == 0, line
    made = "painted.mp4 avatar.webm sketch.mp4 moving.mp4 two-keys.mp4 from-frames.mp4 propagated/0002.png"
    assert [name for name in made.split() if not Path(name).exists()] == []
