"""Posteriors of generated programs, whole process, beside ProbLog's better back end."""

import json
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Row, Run, Setting, run_once, time_process
from minimal import generate

ACYCLIC = [("adder", 16), ("noisyor", 20), ("services", 25), ("grid", 8), ("hmm", 50)]
CYCLIC = [("smokers", 16), ("smokers", 20)]
LARGE = [("adder", 256), ("noisyor", 120), ("services", 800), ("grid", 14), ("hmm", 400)]
BACK_ENDS = ["sdd", "ddnnf"]
TOLERANCE = 1e-6
"""ProbLog prints eight digits."""


def best_of_problog(program: Path, patience: float) -> tuple[str, Run | None]:
    """Each back end gets no longer than the best so far took."""
    best: tuple[str, Run | None] = ("", None)
    for back_end in BACK_ENDS:
        run = run_once([sys.executable, "-m", "problog", program, "-k", back_end], patience)
        if run is not None and (best[1] is None or run.seconds < best[1].seconds):
            best, patience = (back_end, run), run.wall
    return best


def agree(ours: str, theirs: str) -> bool:
    """Either may leave out an atom of probability 0."""
    found = {row["name"]: row["posterior"] for row in json.loads(ours)["hypotheses"]}
    lines = re.findall(r"^\s*(\S.*):\s+(\S+)\s*$", theirs, flags=re.MULTILINE)
    wanted = {name.replace(" ", ""): float(value) for name, value in lines}
    return bool(wanted) and all(
        math.isclose(found.get(name, 0), wanted.get(name, 0), abs_tol=TOLERANCE)
        for name in found | wanted
    )


def run(setting: Setting) -> Iterator[Row]:
    jobs = {"acyclic programs": ACYCLIC, "cyclic programs": CYCLIC, "large programs": LARGE}
    for job, inputs in jobs.items():
        for family, size in inputs:
            name, program = f"{family} {size}", generate(setting, family, size)
            words = ["query", str(program), "--json", "--threads", "1"]
            ours = time_process([setting.command, *words], setting.patience)
            seconds = ours.seconds if ours else None
            if inputs is LARGE:
                yield Row(job, name, seconds)
                continue
            back_end, theirs = best_of_problog(program, setting.patience)
            same = agree(ours.output, theirs.output) if ours and theirs else None
            yield Row(
                job, name, seconds, "ProbLog", theirs.seconds if theirs else None, same, back_end
            )
