"""The small commands: `demo`, `styles`, `parse`, `save-style` and `import-anigan`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from portrait_style.cli.startup import render_from_cold
from portrait_style.errors import SettingError, needs_extra
from portrait_style.files import check_output, replacing, write_file
from portrait_style.settings import Settings
from portrait_style.styles import DEMO_PHOTO, builtin_styles

Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace an existing output.")]
Networks = Annotated[str | None, typer.Option(help="A folder of your own trained networks. [the shipped ones]")]
DEMO_STYLE = "oil"


def demo(output: Output = Path("demo.png"), overwrite: Overwrite = False) -> None:
    """Paint a public-domain portrait in a built-in style."""
    from portrait_style.images import check_picture_output, read_picture, write_picture

    check_picture_output(output, overwrite=overwrite)
    write_picture(
        output, render_from_cold(read_picture(DEMO_PHOTO), DEMO_STYLE, Settings()).picture, overwrite=overwrite
    )
    print(output)


def styles() -> None:
    """List the built-in styles."""
    for style in builtin_styles().values():
        print(f"{style.name:<12} {style.engine:<9} {style.description}")


class WithRegionColours(TyperCommand):
    """Looks the colours up only when its help is shown, since they load NumPy."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from portrait_style.parsing.regions import PALETTE, Region

        with formatter.section("Each region's colour"):
            formatter.write_dl([(region.name.lower(), f"#{PALETTE[region].tobytes().hex()}") for region in Region])


def parse(
    photo: Path,
    output: Output,
    points: Annotated[Path | None, typer.Option(help="Your own landmarks, in place of looking for faces.")] = None,
    save_points: Annotated[Path | None, typer.Option(help="Also write each face's 68 landmarks, as JSON.")] = None,
    networks: Networks = None,
    landmarks: Annotated[str, typer.Option(help="shipped, or face-alignment for that package's network.")] = "shipped",
    device: Annotated[str, typer.Option(help="cpu, or cuda with onnxruntime-gpu.")] = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Write a picture's regions. The file is an indexed PNG, which you can correct in an image editor."""
    from portrait_style.images import write_labels
    from portrait_style.parsing import portrait
    from portrait_style.parsing.points import encode_points
    from portrait_style.parsing.regions import PALETTE
    from portrait_style.styles.sources import files_of

    inputs = [photo, *files_of(points), *files_of(networks)]
    for file in filter(None, (output, save_points)):
        check_output(file, inputs=inputs, overwrite=overwrite)
    if save_points is not None and save_points.resolve() == output.resolve():
        raise SettingError(f"{output}: the regions and the points need a file each")
    parsed = portrait.parse(photo, points=points, networks=networks, landmarks=landmarks, device=device)
    parsed.largest_face()
    write_labels(output, parsed.labels, PALETTE, overwrite=overwrite)
    print(output)
    if save_points is not None:
        write_file(save_points, encode_points(parsed.faces), overwrite=overwrite)
        print(save_points)


def save_style(
    picture: str,
    output: Output,
    engine: Annotated[str, typer.Option(help="exemplar or gan.")] = "exemplar",
    style_labels: Annotated[Path | None, typer.Option(help="The artwork's corrected labels.")] = None,
    style_points: Annotated[Path | None, typer.Option(help="The artwork's own landmarks.")] = None,
    networks: Networks = None,
    weights: Annotated[Path | None, typer.Option(help="The generator, if not the shipped one.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Prepare a style once, as a .style file. It can be an artwork or an anime reference."""
    from portrait_style.styles.sources import style_inputs
    from portrait_style.stylizer import Stylizer

    settings = Settings(
        engine=engine, style_labels=style_labels, style_points=style_points, networks=networks, weights=weights
    )
    check_output(output, inputs=style_inputs([picture], settings), overwrite=overwrite)
    Stylizer(picture, **settings.changed()).save(output, overwrite=overwrite)
    print(output)


def import_anigan(checkpoint: Path, output: Output, overwrite: Overwrite = False) -> None:
    """Convert the AniGAN authors' released checkpoint. The result is an .onnx file for --weights."""
    check_output(output, inputs=[checkpoint], overwrite=overwrite)
    with needs_extra("importing a checkpoint", "train"):
        from portrait_style.networks.generator_files import export_generator, read_released
    with replacing(output, overwrite=overwrite) as temporary:
        export_generator(read_released(checkpoint), temporary)
    print(output)
