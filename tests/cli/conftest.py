import pytest


@pytest.fixture
def tables(cli, tmp_path, make_rows, make_series, make_stores):
    """rows.csv, series.csv and stores.csv, in the folder where `cli` runs."""
    for name, make in {"rows": make_rows, "series": make_series, "stores": make_stores}.items():
        make().to_csv(tmp_path / f"{name}.csv", index=False)
