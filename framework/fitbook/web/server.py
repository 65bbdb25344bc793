"""Serves the page and the results folder on this computer only."""

from __future__ import annotations

import shutil
import socket
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from fastapi import FastAPI, HTTPException
from nicegui import app, ui
from starlette.background import BackgroundTask
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles

from fitbook.errors import InputError
from fitbook.host.registry import Registry
from fitbook.web.draft import Draft
from fitbook.web.guards import FILE_POLICY, PAGE_POLICY, SameOriginOnly, WithPolicy
from fitbook.web.page import Page
from fitbook.web.results_view import FILES, ZIPS
from fitbook.web.store import Store, write_zip
from fitbook.web.worker import Worker

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8642
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><rect width="32" height="32" rx="7" fill="#0072b2"/>'
    '<path d="M7 22l6-7 5 4 7-10" fill="none" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>'
)


def serve(registry: Registry, folder: Path, port: int | None, lang: str, ready: Callable[[str], object]) -> None:
    """Run until interrupted. `ready` gets the page's address."""
    with _listen(port) as listener:
        store = Store(folder)
        with closing(Worker(store)) as worker, suppress(KeyboardInterrupt):
            _add_page(registry, store, worker, lang)
            app.on_startup(lambda: ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"))
            # After SIGTERM, uvicorn shuts down and raises the signal again, which no `with` survives.
            app.on_shutdown(worker.close)
            config = uvicorn.Config(_site(store), log_level="warning", timeout_graceful_shutdown=2)
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, _USUAL_PORT))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Choose another --port, or leave it out.") from None


def _add_page(registry: Registry, store: Store, worker: Worker, lang: str) -> None:
    app.colors(primary="#0072b2", negative="#b3261e")
    ui.add_css((files("fitbook.web") / "page.css").read_text(encoding="utf-8"), shared=True)

    @ui.page("/")
    async def page() -> None:
        await ui.context.client.connected()
        if not ui.context.client.has_socket_connection:
            return
        # A new tab starts afresh, but joins a study that is still running.
        fresh = Draft(registry, lang, seen=None if worker.busy else worker.progress)
        # A duplicated tab inherits the original's very object.
        draft = app.storage.tab["draft"] = app.storage.tab.get("draft", fresh).copy()
        Page(draft, store, worker)


def _site(store: Store) -> FastAPI:
    guards = [
        Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"]),
        Middleware(SameOriginOnly),
        Middleware(WithPolicy, PAGE_POLICY),
    ]
    site = FastAPI(openapi_url=None, middleware=guards)
    site.mount(FILES, WithPolicy(StaticFiles(directory=store.root), FILE_POLICY))

    @site.get(ZIPS + "/{key:path}")
    def zipped(key: str) -> FileResponse:
        if (folder := store.folder(key)) is None:
            raise HTTPException(404)
        archive = Path(tempfile.mkdtemp(prefix="fitbook-"), f"{folder.name}.zip")
        write_zip(folder, archive)
        return FileResponse(archive, filename=archive.name, background=BackgroundTask(shutil.rmtree, archive.parent))

    # Training can starve the server for a while, which must not look like a lost connection.
    ui.run_with(
        site, title="fitbook", favicon=_ICON, tailwind=False, reconnect_timeout=30, gzip_middleware_factory=None
    )
    return site
