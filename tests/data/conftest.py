from collections.abc import Callable
from pathlib import Path

import pytest

from fitbook.data.reading import read_table
from fitbook.data.table import Table
from fitbook.settings import Settings


@pytest.fixture
def read(tmp_path: Path) -> Callable[..., Table]:
    """Save some text or bytes as a file, and read it with these settings."""

    def save_and_read(content, *, name="table.csv", text=(), numbers=(), **settings):
        path = tmp_path / name
        path.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        return read_table(path, Settings(**settings), text=text, numbers=numbers)

    return save_and_read


@pytest.fixture
def read_cells(read):
    """Read a table whose column x has these cells."""

    def with_cells(cells, separator="\t", **settings):
        lines = [f'{row}{separator}"{cell}"' for row, cell in enumerate(cells)]
        return read("\n".join([f"row{separator}x", *lines]), **settings)

    return with_cells
