"""A script that repeats the result, with copies of what it reads."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fitbook.plugin import Destination, Report

if TYPE_CHECKING:
    import pandas as pd

_INPUTS = "repro_inputs"
# The user's text enters only through repr(), so it cannot become code.
_SCRIPT = '''\
"""{purpose}"""

import math
import sys
from pathlib import Path

import fitbook

HERE = Path(__file__).resolve().parent
INPUT_FILE = {data!r}
SETTINGS = {settings}
ORIGINAL = {numbers}


def main():
    result = fitbook.{command}({arguments}, **SETTINGS)
    result.export_copy(HERE, {stamp!r})
    found = result.report().recipe.numbers
    differing = [
        f"  {{name}}: {{value}} -> {{found.get(name)}}"
        for name, value in ORIGINAL.items()
        if not math.isclose(found.get(name, math.nan), value, rel_tol=1e-6, abs_tol=1e-12)
    ]
    # A console that cannot show a character must not fail the check.
    sys.stdout.reconfigure(errors="backslashreplace")
    print({differs!r} if differing else {agrees!r}, *differing, sep="\\n")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
'''


def write(report: Report, destination: Destination) -> list[Path]:
    recipe, say, copies = report.recipe, report.say, list[Path]()

    def copy(source: Path | pd.DataFrame, name: str) -> str:
        copies.append(_copy(source, name, destination.folder / _INPUTS, copies))
        return copies[-1].relative_to(destination.folder).as_posix()

    data = copy(recipe.data, "data")
    arguments = [*map(repr, recipe.arguments), "HERE / INPUT_FILE"]
    if recipe.future is not None:
        arguments.append(f"future=HERE / {copy(recipe.future, 'future')!r}")
    if recipe.plugin_files:
        arguments.append(f"plugins=[{', '.join(f'HERE / {copy(file, file.stem)!r}' for file in recipe.plugin_files)}]")
    text = _SCRIPT.format(
        purpose=say(
            "Repeat this result, write a second workbook and charts beside this file, and compare the numbers.",
            "复现本结果：在本文件旁另存一份工作簿和图表，并核对各项数值。",
        ),
        data=data,
        settings=_literal(recipe.settings),
        numbers=_literal(recipe.numbers),
        command=recipe.command,
        arguments=", ".join(arguments),
        stamp=destination.stamp,
        differs=say("These numbers differ from the original's:", "以下数值与原结果不一致："),
        agrees=say("Reproduced: every number matches the original.", "复现成功：各项数值与原结果一致。"),
    )
    script = destination.folder / f"repro_{report.name}_{destination.stamp}.py"
    script.write_text(text, encoding="utf-8")
    return [script, *copies]


def _copy(source: Path | pd.DataFrame, name: str, folder: Path, taken: list[Path]) -> Path:
    path = folder / (source.name if isinstance(source, Path) else f"{name}.parquet")
    if any(other.name.casefold() == path.name.casefold() for other in taken):
        path = folder / str(len(taken)) / path.name
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(source, Path):
        shutil.copyfile(source, path)
    else:
        # Parquet takes neither a column of mixed types nor a name that is not text.
        mixed = dict.fromkeys(source.columns[source.dtypes == "object"], "str")
        # Stored as categories, labels such as 1 and 2 are not read back as numbers.
        labels = dict.fromkeys(source.columns[source.dtypes == "str"], "category")
        source.astype(mixed).astype(labels).rename(columns=str).to_parquet(path)
    return path


def _literal(values: Mapping[str, Any]) -> str:
    return "{\n" + "".join(f"    {name!r}: {_plain(value)!r},\n" for name, value in values.items()) + "}"


def _plain(value: Any) -> Any:
    """The value in built-in types, whose repr() is a literal."""
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if value is None or isinstance(value, bool | int | float) else str(value)
