"""No text may exist in one language only."""

import ast
import re
from pathlib import Path

import pytest

from fitbook.report.display import number

ROOT = Path(__file__).parents[2]
CHINESE = re.compile("[\u3000-\u303f\u4e00-\u9fff\uff00-\uffef]")
WORD = re.compile("[A-Za-z]{2}")


def literal_text(node):
    """What a string literal says apart from its placeholders, or None for any other expression."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value for part in node.values if isinstance(part, ast.Constant))
    return None


def one_sided(source):
    """The lines of the `Text(...)` and `say(...)` calls that lack a language."""
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call) and getattr(call.func, "id", getattr(call.func, "attr", "")) in ("Text", "say"):
            english, chinese, *_ = [*map(literal_text, call.args), "", ""]
            untranslated = english and WORD.search(english) and chinese is not None and not CHINESE.search(chinese)
            unwritten = chinese and CHINESE.search(chinese) and english is not None and english == chinese
            if untranslated or unwritten:
                yield call.lineno


@pytest.mark.parametrize(
    "call", ['say("Loss")', 'Text("Loss", "Loss")', 'x.say(f"{n} rows", "")', 'say("损失", "损失")']
)
def test_the_scan_finds_a_missing_language(call):
    assert list(one_sided(call)) == [1]


def test_every_text_in_the_source_has_both_languages():
    files = [*(ROOT / "framework").rglob("*.py"), *(ROOT / "plugins").rglob("*.py")]
    sources = {path: path.read_text(encoding="utf-8") for path in files}
    for path in (ROOT / "plugins").rglob("*.html"):
        sources[path] = "\n".join(re.findall(r"\{\{ (say\(.*?\)) \}\}", path.read_text(encoding="utf-8")))
    assert sum(source.count("say(") for source in sources.values()) > 100
    assert [f"{path}:{line}" for path, source in sources.items() for line in one_sided(source)] == []


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.79812, "0.7981"), (51234.6, "51,235"), (-12.345678, "-12.35"), (0.0, "0"), (3.2e-9, "3.200e-09")],
)
def test_numbers_show_four_digits(value, text):
    assert number(value) == text
