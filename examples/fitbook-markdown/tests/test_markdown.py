import re

import pandas as pd

import fitbook
from fitbook.testing import parametrize_with_checks


@parametrize_with_checks("markdown")
def test_contract(check):
    check()


def test_names_stay_text_and_images_exist(tmp_path):
    target = "<b>a|b</b>"
    table = pd.DataFrame({target: [day % 7 + day / 10 for day in range(80)]})
    folder = fitbook.run("linear", table, target=target, export="markdown,charts", dpi=50).export(tmp_path)

    text = (folder / "report.md").read_text(encoding="utf-8")
    assert r"\<b\>a\|b\</b\>" in text
    assert target not in text
    images = re.findall(r"\]\((plots/.*)\)$", text, re.MULTILINE)
    assert images
    assert all((folder / image).is_file() for image in images)
