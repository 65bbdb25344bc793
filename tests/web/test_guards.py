"""Every request goes to the test's own server; only its headers and path vary."""

import http.client
import io
import zipfile
from contextlib import closing

import psutil
import pytest

from fitbook.web.store import Store

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def get(server, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        return response


@pytest.fixture(scope="module")
def kept(server):
    """A results folder, and a secret one beside the served folder."""
    for folder, text in ((server.results / "kept", "{}"), (server.results.parent / "private", "secret")):
        folder.mkdir(exist_ok=True)
        (folder / "summary.json").write_text(text, encoding="utf-8")
    return server.results / "kept"


def test_it_listens_on_loopback_only(server):
    sockets = [each for one in (server.process, *server.process.children()) for each in one.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


@pytest.mark.parametrize("path", ["/", "/results/kept/summary.json", "/zip/kept", SOCKET])
def test_only_the_pages_own_host_and_origin_are_answered(server, kept, path):
    def status(**headers):
        return get(server, path, **headers, **(UPGRADE if path == SOCKET else {})).status

    welcome, local = 101 if path == SOCKET else 200, f"localhost:{server.port}"
    assert status() == status(Origin=server.address) == status(Host=local, Origin=f"http://{local}") == welcome
    for host in ("other.example", f"localhost.other.example:{server.port}"):
        assert status(Host=host) == status(Host=host, Origin=f"http://{host}") == 400
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", f"{server.address}.other.example"):
        assert status(Origin=origin) == 403


def test_other_sites_cannot_embed_it_and_its_files_run_no_scripts(server, kept):
    assert "frame-ancestors 'self'" in get(server, "/").getheader("Content-Security-Policy")
    file = get(server, "/results/kept/summary.json")
    assert "sandbox" in file.getheader("Content-Security-Policy")
    assert "allow-scripts" not in file.getheader("Content-Security-Policy")
    assert file.getheader("Cross-Origin-Resource-Policy") == "same-origin"


@pytest.mark.parametrize(
    "way", ["../private", "%2e%2e/private", "..%2fprivate", "..%5cprivate", "kept/../../private", "%00"]
)
def test_no_path_leads_out_of_the_results_folder(server, kept, way):
    assert get(server, f"/results/{way}/summary.json").status == 404
    assert get(server, f"/zip/{way}").status == 404


def test_no_link_leads_out_of_the_results_folder(server, kept):
    private = server.results.parent / "private"
    try:
        (server.results / "linked").symlink_to(private, target_is_directory=True)
    except OSError:
        pytest.skip("This user may not make symbolic links.")
    (kept / "folder").symlink_to(private, target_is_directory=True)
    (kept / "file.json").symlink_to(private / "summary.json")
    for path in ("/results/linked/summary.json", "/results/kept/file.json", "/zip/linked", "/zip/kept/folder"):
        assert get(server, path).status == 404
    assert zipfile.ZipFile(io.BytesIO(get(server, "/zip/kept").body)).namelist() == ["kept/summary.json"]


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("../../up.csv", "_.._up.csv"),
        ("C:\\up.csv", "C__up.csv"),
        ("..", "data"),
        ("NUL.csv", "_NUL.csv"),
        ("销" * 300 + ".csv", "销" * 56 + ".csv"),
    ],
)
def test_an_upload_stays_in_the_upload_folder(tmp_path, name, saved):
    store = Store(tmp_path)
    path = store.keep(name, b"content")
    assert (path.resolve().parents[1], path.name, path.read_bytes()) == (store.uploads, saved, b"content")
