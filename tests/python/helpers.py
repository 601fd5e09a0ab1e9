"""What the tests of the Python package share. They import it from build/release/python."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import abduce

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
EXAMPLES = ROOT / "examples"
ASIA = EXAMPLES / "asia.bif"
PUMP = EXAMPLES / "pump.xdsl"
PUMP_CASES = EXAMPLES / "pump-cases.csv"
ORDER = EXAMPLES / "order"
WITH_PACKAGE = {**os.environ, "PYTHONPATH": str(Path(abduce.__file__).parents[1])}

ALARM = """
0.1::burglary. 0.2::earthquake.
0.9::alarm :- burglary.
0.3::alarm :- earthquake.
query(burglary). query(earthquake).
"""


def run(*words: str | Path, cwd: Path | None = None, env: Mapping[str, str] = WITH_PACKAGE) -> str:
    done = subprocess.run(
        words, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, f"{words}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def command(*words: str | Path) -> str:
    return run(BUILD / "abduce", *words)


def command_json(*words: str | Path) -> Any:
    return json.loads(command(*words, "--json"))


def run_script(text: str, folder: Path) -> str:
    (folder / "script.py").write_text(text, encoding="utf-8")
    return run(sys.executable, "script.py", cwd=folder)


def code_blocks(page: Path, language: str) -> list[str]:
    pattern = rf"^```{language}\n(.*?)^```$"
    return re.findall(pattern, page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
