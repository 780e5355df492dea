"""Single pictures through the API, from a JPEG file to pixels."""

from pathlib import Path

from timing import Timing, in_new_process, peak_megabytes, report, timed

import portrait_style as ps
from sections.inputs import ANIME_STYLE, PORTRAIT, Inputs

AVATAR = {"style": ANIME_STYLE, "engine": "gan"}
ANIME_PHOTO = AVATAR | {"frame": "photo"}


def portrait(inputs: Inputs) -> None:
    for job, repeats, options in (
        ("exemplar, with the artwork's preparation", 9, {"style": inputs.artwork}),
        ("exemplar, prepared", 9, {"style": inputs.artwork, "prepared": True}),
        ("exemplar, paper preset", 5, {"style": inputs.artwork, "preset": "paper"}),
        ("avatar", 15, AVATAR),
        ("anime, whole photo", 5, ANIME_PHOTO),
    ):
        report(job, "API", stylizing(inputs, inputs.cut(), repeats, **options))
    report("parse", "API", in_new_process(_parse, inputs.cut(), inputs.count(9))[0])


def sizes(inputs: Inputs) -> None:
    for size, repeats in (("96×128", 5), ("2.4 MP", 3), ("24 MP", 1)):
        report(f"exemplar, {size}", "API", stylizing(inputs, inputs.cut(size), repeats, style=inputs.artwork))
    large = inputs.cut("24 MP")
    for job, options in (
        ("exemplar in the photo's colours and background", {"colours": "photo", "background": "keep"}),
        ("avatar", AVATAR),
        ("anime, whole photo", ANIME_PHOTO),
    ):
        report(f"{job}, 24 MP", "API", stylizing(inputs, large, 1, **{"style": inputs.artwork} | options))
    report("parse, 24 MP", "API", in_new_process(_parse, large, 1, inputs.cut())[0])


def groups(inputs: Inputs) -> None:
    timing, note = in_new_process(_parse, inputs.group(), inputs.count(3))
    report("parse, group", "API", timing, note)
    for job, options in (("exemplar", {"style": inputs.artwork}), ("anime, whole photo", ANIME_PHOTO)):
        report(f"{job}, group", "API", stylizing(inputs, inputs.group(), 1, **options))


def styles(inputs: Inputs) -> None:
    file, folder = inputs.scratch / "prepared.style", inputs.artworks()
    report("saving a style file", "API", in_new_process(_save_style, inputs.artwork, file, inputs.count(3)))
    report("exemplar, from that file", "API", stylizing(inputs, inputs.cut(), 5, style=file))
    count = len(list(folder.iterdir()))
    report(f"exemplar, choosing from {count} artworks", "API", stylizing(inputs, inputs.cut(), 1, style=folder))
    reference = inputs.anime() / f"{ANIME_STYLE}.jpg"
    report("avatar, from a picture", "API", stylizing(inputs, inputs.cut(), 5, style=reference, engine="gan"))


def extremes(inputs: Inputs) -> None:
    report("exemplar, 200 MP", "API", stylizing(inputs, inputs.cut("200 MP"), 1, style=inputs.artwork))
    report("reading, 200 MP", "API", in_new_process(_read, inputs.cut("200 MP")))
    in_new_process(_many_jobs, inputs.cut(), inputs.artwork, inputs.count(500))


def stylizing(inputs: Inputs, photo: Path, repeats: int, **options: object) -> Timing:
    return in_new_process(_stylize, photo, inputs.cut(PORTRAIT), inputs.count(repeats), **options)


def _stylize(photo: Path, warm_up: Path, repeats: int, prepared: bool = False, **options: object) -> Timing:
    if not prepared:
        ps.stylize(warm_up, **options)
        return timed(lambda: ps.stylize(photo, **options), repeats)
    retouches = {name: options.pop(name) for name in ("labels", "retakes") if name in options}
    stylizer = ps.Stylizer(**options)
    stylizer(warm_up)
    return timed(lambda: stylizer(photo, **retouches), repeats)


def _parse(photo: Path, repeats: int, warm_up: Path | None = None) -> tuple[Timing, str]:
    first = ps.parse(warm_up or photo)
    note = "{} faces in {}×{}".format(len(first.faces), *first.labels.shape[::-1])
    return timed(lambda: ps.parse(photo).labels, repeats), note


def _save_style(artwork: Path, file: Path, repeats: int) -> Timing:
    ps.Stylizer(artwork).save(file)
    return timed(lambda: ps.Stylizer(artwork).save(file, overwrite=True), repeats)


def _read(photo: Path) -> Timing:
    from portrait_style.images import read_picture

    return timed(lambda: read_picture(photo))


def _many_jobs(photo: Path, artwork: Path, count: int) -> None:
    stylizer = ps.Stylizer(artwork, size=96)
    timed(lambda: stylizer(photo), count // 5)
    note = f"{peak_megabytes():.0f} MB after the first {count // 5}"
    report(f"each of {count} small jobs", "API", timed(lambda: stylizer(photo), count - count // 5), note)
