"""The page's controls, and what each of them sets off."""

from html import escape
from typing import Any

import gradio as gr

from portrait_style import Region, Settings, builtin_styles
from portrait_style.exemplar.presets import DEFAULT_STRENGTH
from portrait_style.parsing.regions import PALETTE
from portrait_style.settings import RANGES
from portrait_style.web import views
from portrait_style.web.command import output_name
from portrait_style.web.markup import THUMBNAIL_SIDE, data_url, link, problem, static_text
from portrait_style.web.subjects import builtin_picture, example_photo
from portrait_style.web.visit import OWN_STYLE, Visits

FRAMES = [("Whole photo", "photo"), ("Face", "face")]
BACKGROUNDS = [("Paint", "paint"), ("Keep", "keep"), ("Clear", "clear")]


def build_page(visits: Visits, upload_limit: int) -> gr.Blocks:
    """`upload_limit` is in bytes."""
    with gr.Blocks(title="Portrait Style", analytics_enabled=False, fill_width=True) as page:
        key = gr.Textbox(visible=False)
        _html(static_text("header.html"))
        with gr.Row(elem_id="studio"):
            with gr.Column(elem_id="choices"):
                _html(static_text("photo.html").format(name=escape(example_photo().name), limit=upload_limit))
                engines = [(title, name) for name, title in views.ENGINE_NAMES.items()]
                engine = _segments("Engine", engines, elem_id="engine", show_label=False)
                styles = {name: _gallery(name) for name in views.ENGINE_NAMES}
            with gr.Column(elem_id="settings"):
                settings = _settings()
            with gr.Column(elem_id="easel"):
                shown = gr.Radio(
                    list(views.VIEWS),
                    value=next(iter(views.VIEWS)),
                    container=False,
                    elem_id="view",
                    elem_classes="views",
                )
                _html(static_text("tools.html").format(swatches="".join(map(_swatch, Region))))
                script = static_text("visit.js", "uploads.js", "camera.js", "brush.js", "compare.js")
                stage = _html('<p class="note">Painting…</p>', elem_id="stage", js_on_load=script)
                with gr.Row(elem_id="actions"):
                    again = gr.Button("Another take", elem_id="again")
                    download = gr.Button("Download full size", variant="primary")
                saved = _html("", elem_id="saved")
                command = _html("", elem_id="command")

        controls = {engine, shown, *styles.values(), *(one for some in settings.values() for one in some.values())}

        def scene(values: dict[Any, Any], progress: gr.Progress) -> views.Scene:
            return views.Scene(
                key=values[key],
                visit=visits[values[key]],
                engine=values[engine],
                styles={name: values[gallery] for name, gallery in styles.items()},
                settings={name: {field: values[one] for field, one in some.items()} for name, some in settings.items()},
                progress=lambda share: progress(share, desc="Painting"),
            )

        # Gradio finds a progress bar by this default.
        def refresh(values: dict[Any, Any], progress: gr.Progress = gr.Progress()) -> tuple[str, str, str]:  # noqa: B008
            try:
                now = scene(values, progress)
                return views.VIEWS[values[shown]](now), views.command(now), ""
            except Exception as error:
                return problem(error), "", ""

        def paint_in_full(values: dict[Any, Any], progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008
            try:
                now = scene(values, progress)
                result = now.visit.prepare_download(now.style, now.settings[now.engine], now.progress)
            except Exception as error:
                return problem(error)
            height, width = result.picture.rgb.shape[:2]
            file = link(f"visits/{now.key}/download", output_name(result.picture.name, now.style))
            return f'<p class="note">{file}, {width}×{height} pixels</p>'

        page.load(visits.begin, outputs=key).then(None, key, js="key => { window.visitKey = key }")
        # One listener for every control, so that answers cannot overtake each other.
        gr.on(
            [key.change, stage.submit, *(control.change for control in controls)],
            refresh,
            {key, *controls},
            [stage, command, saved],
            trigger_mode="always_last",
            concurrency_limit=2,
            show_progress="minimal",
            show_progress_on=stage,
        )
        seed = settings["exemplar"]["seed"]
        again.click(None, seed, seed, js="seed => seed + 1")
        download.click(paint_in_full, {key, *controls}, saved).then(None, saved, js=static_text("save.js"))
    return page


def page_css() -> str:
    """The style sheet, with a thumbnail for the example photo and for each built-in style."""
    pictures = {f'.gallery label:has([value="{name}"])': builtin_picture(name) for name in builtin_styles()}
    pictures["#photo"] = example_photo().whole.picture
    return static_text("studio.css") + "".join(
        f"{selector} {{ --thumbnail: url({data_url(picture, THUMBNAIL_SIDE)}) }}\n"
        for selector, picture in pictures.items()
    )


def page_theme() -> gr.themes.Base:
    """With the visitor's own fonts, so that none is fetched."""
    font = gr.themes.Font
    return gr.themes.Base(
        primary_hue="orange",
        secondary_hue="orange",
        neutral_hue="stone",
        font=[font("system-ui"), font("sans-serif")],
        font_mono=[font("ui-monospace"), font("monospace")],
    ).set(
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        slider_color="*primary_700",
    )


def _settings() -> dict[str, dict[str, Any]]:
    """For each engine, its controls by the name of their setting."""
    with gr.Column(elem_classes="for-exemplar"):
        exemplar = {
            "strength": _slider("Strength", "strength", DEFAULT_STRENGTH),
            "brush": _slider("Brush size", "brush", Settings.brush),
            "colours": _segments("Colours", [("Artwork's", "artwork"), ("Photo's", "photo")]),
            "frame": _segments("Frame", FRAMES),
        }
    with gr.Column(elem_classes="for-gan"):
        gan = {
            "strength": _slider("Strength", "strength", 1),
            "skin": _segments("Skin", [("Photo's", "photo"), ("Style's", "reference")]),
            "frame": _segments("Frame", FRAMES[::-1], elem_id="gan-frame"),
        }
    shared = {
        "background": _segments("Background", BACKGROUNDS),
        "seed": gr.Number(Settings.seed, precision=0, visible=False),
    }
    return {"exemplar": exemplar | shared, "gan": gan | shared}


def _gallery(engine: str) -> gr.Radio:
    choices = [(style.name.capitalize(), style.name) for style in builtin_styles().values() if style.engine == engine]
    return gr.Radio(
        [*choices, ("Your own", OWN_STYLE)],
        value=choices[0][1],
        label="Style",
        container=False,
        elem_id=f"{engine}-styles",
        elem_classes=["gallery", f"for-{engine}"],
    )


def _segments(label: str, choices: list[tuple[str, str]], **options: Any) -> gr.Radio:
    return gr.Radio(choices, value=choices[0][1], label=label, elem_classes="segments", **options)


def _slider(label: str, setting: str, value: float) -> gr.Slider:
    low, high = RANGES[setting]
    return gr.Slider(low, high, value, step=0.05, label=label, buttons=[])


def _swatch(region: Region) -> str:
    colour, checked = PALETTE[region].tobytes().hex(), "checked" if region is Region.HAIR else ""
    return (
        f'<label style="--colour: #{colour}"><input type="radio" name="region" value="{region.value}" {checked}>'
        f"{region.name.replace('_', ' ').capitalize()}</label>"
    )


def _html(content: str, js_on_load: str | None = None, **options: Any) -> gr.HTML:
    return gr.HTML(content, js_on_load=js_on_load, apply_default_css=False, **options)
