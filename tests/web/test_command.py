import sys

import pytest

from fitbook.cli import execute
from fitbook.shells import command_line


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    assert execute(["ui"]) == 1
    assert "`ui` extra" in capsys.readouterr().err


def test_a_port_in_use_is_the_users_mistake(server, capsys):
    assert execute(["ui", "--no-browser", "--port", str(server.port)]) == 2
    assert f"Port {server.port} is in use" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("shell", "word", "quoted"),
    [
        ("cmd", r"C:\data\销量.csv", r"C:\data\销量.csv"),
        ("cmd", "a & b", '"a & b"'),
        ("cmd", "%PATH%", '""^%"PATH"^%""'),
        ("cmd", 'size "L"\\', '"size ""L""\\\\"'),
        ("pwsh", "a,b", "'a,b'"),
        ("pwsh", "$it's ‘x’", "'$it''s ‘‘x’’'"),
        ("powershell", 'size "L"', "'size \\\"L\\\"'"),
    ],
)
def test_words_are_quoted_for_windows_shells(shell, word, quoted):
    assert command_line(["fitbook", "--target", word], shell) == f"fitbook --target {quoted}"
