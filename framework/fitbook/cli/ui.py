"""`fitbook ui`: the local web page."""

from __future__ import annotations

import threading
from importlib.util import find_spec
from pathlib import Path

import click

from fitbook.cli.options import PLUGIN
from fitbook.errors import FitbookError
from fitbook.host.registry import Registry
from fitbook.wording import Language, system_language


@click.command("ui", params=[PLUGIN])
@click.option("--out", metavar="DIR", default="results", show_default=True, help="The folder for results and uploads.")
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on; by default a free one."
)
@click.option("--lang", type=click.Choice(["en", "zh"]), help="The language to start in; by default the system's.")
@click.option("--browser/--no-browser", default=True, help="Open the page in the browser.  [default: on]")
def command(plugins: tuple[str, ...], out: str, port: int | None, lang: str | None, browser: bool) -> None:
    """Run, forecast and compare on a web page that only this computer can open."""
    if find_spec("nicegui") is None:
        raise FitbookError("The web page needs NiceGUI: install fitbook with its `ui` extra, or `pip install nicegui`.")
    registry, say = Registry(plugins), Language(lang or system_language())

    def ready(address: str) -> None:
        click.echo(say(f"fitbook is at {address} (Ctrl-C stops it)", f"fitbook 已启动：{address} （按 Ctrl-C 停止）"))
        if browser:
            import webbrowser

            # Some browsers return only once they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    from fitbook.web.server import serve

    serve(registry, Path(out), port, say.code, ready)
