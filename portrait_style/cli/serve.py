"""`portrait-style serve`."""

from contextlib import suppress
from typing import Annotated

import typer

from portrait_style.cli.terminal import load_synthesizer, say
from portrait_style.errors import needs_extra


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 7860,
    host: Annotated[str, typer.Option(help="The address to listen on. Beyond loopback it needs a password.")] = (
        "127.0.0.1"
    ),
    password: Annotated[str | None, typer.Option(envvar="PORTRAIT_STYLE_PASSWORD", help="Asked of visitors.")] = None,
    upload_limit: Annotated[int, typer.Option(min=1, help="The largest upload, in MB.")] = 100,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page in your browser.")] = False,
) -> None:
    """Start the studio, a page for your browser, and the HTTP API."""
    import threading
    import webbrowser

    with needs_extra("the studio", "web"):
        from portrait_style.web.server import address_of, build_app, listen, web_server
        from portrait_style.web.stylizers import import_engines

    def warm_up() -> None:
        import_engines()
        load_synthesizer()

    with listen(host, port, password) as listener:
        server = web_server(build_app(upload_limit * 10**6, password))
        print(address_of(listener), flush=True)
        say("Open that address in your browser. Ctrl+C stops the studio.")
        # The server answers meanwhile, and a painting that comes early waits for the kernels.
        threading.Thread(target=warm_up, daemon=True).start()
        if open_browser:
            webbrowser.open(address_of(listener))
        with suppress(KeyboardInterrupt):
            server.run([listener])
