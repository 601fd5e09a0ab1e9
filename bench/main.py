"""Runs abduce beside its peers, checks that the answers agree, and writes the table and chart."""

import argparse
import dataclasses
import importlib
import json
import sys
import tempfile
from pathlib import Path

from harness import Row, Setting
from summary import chart, line, replace_figures

ROOT = Path(__file__).resolve().parent.parent
JOBS = [
    "networks",
    "cases",
    "programs",
    "minimal",
    "learning",
    "simulation",
    "appraisal",
    "python_api",
    "wide",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with networks/, programs/, induction/")
    parser.add_argument("jobs", nargs="*", help=f"any of {', '.join(JOBS)}; all by default")
    parser.add_argument("--patience", type=float, default=30, help="seconds to wait for a peer")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    options = parser.parse_args()
    if unknown := set(options.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(sorted(unknown))}")
    return options


def main() -> int:
    options = parse_arguments()
    results = ROOT / "build" / "results"
    results.mkdir(parents=True, exist_ok=True)
    agreed = True
    with tempfile.TemporaryDirectory() as scratch:
        command = ROOT / "build" / "release" / "abduce"
        setting = Setting(options.data.resolve(), command, Path(scratch), options.patience)
        for job in options.jobs or JOBS:
            rows = []
            for row in importlib.import_module(job).run(setting):
                print(line(row), flush=True)
                agreed = agreed and row.agree is not False
                rows.append(dataclasses.asdict(row))
            (results / f"{job}.json").write_text(json.dumps(rows))
    if options.write:
        # Jobs that were not run again keep their last results.
        latest = [
            Row(**row) for job in JOBS for row in json.loads((results / f"{job}.json").read_text())
        ]
        replace_figures(ROOT / "docs" / "performance.md", latest)
        (ROOT / "docs" / "images" / "performance.svg").write_text(chart(latest))
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
