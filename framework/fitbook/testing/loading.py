"""The checks of any plugin: it loads, and loading it is quick."""

from __future__ import annotations

import json
import subprocess
import sys
from functools import partial

from fitbook.host.discovery import Plugin
from fitbook.testing.contract import Check, Subject, require

_HEAVY = {
    *("catboost", "jax", "keras", "lightgbm", "matplotlib", "numpy", "openpyxl", "pandas", "polars"),
    *("pyarrow", "scipy", "sklearn", "statsmodels", "tensorflow", "torch", "xgboost"),
}
_LOAD_ALONE = """
import json, sys
source, is_file, sys.path[:] = json.load(sys.stdin)
from importlib.metadata import EntryPoint
from pathlib import Path
from fitbook.host import discovery
loaded = discovery.module_from_file(Path(source)) if is_file else EntryPoint("", source, "").load()
discovery.examined("", "", lambda: getattr(loaded, "plugin", loaded) if is_file else loaded)
print()
print(json.dumps(list(sys.modules)))
"""


def loading_checks(subject: Subject) -> list[Check]:
    plugin = subject.plugin
    loads = Check("loads", lambda: require(not plugin.fault, f"{plugin.origin} cannot be used: {plugin.fault}"))
    return [loads] if plugin.fault else [loads, Check("light import", partial(_light_import, plugin))]


def _light_import(plugin: Plugin) -> None:
    given = json.dumps([plugin.source, plugin.origin.endswith(".py"), list(map(str, sys.path))])
    done = subprocess.run(
        [sys.executable, "-c", _LOAD_ALONE], input=given, capture_output=True, encoding="utf-8", errors="replace"
    )
    require(done.returncode == 0, f"It does not import on its own, in a new process:\n{done.stderr}")
    heavy = sorted(_HEAVY.intersection(json.loads(done.stdout.splitlines()[-1])))
    require(
        not heavy,
        f"Loading it imports {', '.join(heavy)}, which slows every fitbook command. Import libraries inside the hooks "
        "that use them, and names that are only for type hints, such as Samples, under `if TYPE_CHECKING:`.",
    )
