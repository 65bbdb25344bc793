"""What an earlier release stored must open, and predict what it did then."""

from pathlib import Path

import pandas as pd
import pytest

import fitbook
from fitbook.host.model import FORMAT_VERSION
from fitbook.host.registry import Registry

STORED = sorted(path.parent for path in (Path(__file__).parent / "saved_models").glob("v*/*/model"))


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: f"{folder.parent.name}-{folder.name}")
def test_a_stored_model_predicts_what_it_did(folder):
    future = folder.parent / "generated_future.csv" if folder.name.endswith("forecast") else None
    predicted = fitbook.load(folder).predict(folder.parent / "generated_history.csv", future)
    expected = pd.read_csv(folder / "expected.csv")
    pd.testing.assert_frame_equal(predicted[expected.columns], expected, check_dtype=False, rtol=1e-4, atol=1e-4)


def test_every_built_in_algorithm_is_stored_in_the_current_format():
    stored = {folder.name.rpartition("-")[0] for folder in STORED if folder.parent.name == f"v{FORMAT_VERSION}"}
    built_in = {plugin.name for plugin in Registry().working if plugin.algorithm and plugin.origin == "fitbook"}
    assert stored == built_in
