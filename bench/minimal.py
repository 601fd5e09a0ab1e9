"""Minimal explanations: all of them beside clingo, and the best ten beside the posteriors."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Row, Setting, time_process

Explanations = list[frozenset[str]]

# Domain heuristics that prefer shown atoms false, with domRec, list the subset-minimal models.
MINIMAL_MODELS = ["0", "--heuristic=Domain", "--dom-mod=5,16", "--enum-mode=domRec"]
SMALLEST_MODELS = ["10", "--opt-mode=optN", "--opt-strategy=usc", "--quiet=1"]
FEWEST = "#minimize { 1,A : assumed(A) }."


def generate(setting: Setting, family: str, size: int, *flags: str) -> Path:
    path = setting.scratch / f"{family}-{size}{''.join(flags)}.pl"
    words = [sys.executable, str(setting.data / "programs/generate.py"), family, str(size), "1"]
    path.write_text(subprocess.check_output([*words, *flags], text=True))
    return path


def for_clingo(program: Path, smallest: bool) -> Path:
    """The same program with choice rules for abducibles and constraints for evidence."""
    text = program.read_text().replace("\\+", "not")
    shown = {
        f"#show {name}/{arguments.count(',') + 1}."
        for name, arguments in re.findall(
            r"^abducible\((\w+)\((.*)\)\)\.$", text, flags=re.MULTILINE
        )
    }
    choice = r"{\1}. assumed(\1) :- \1." if smallest else r"{\1}."
    for pattern, replacement in [
        (r"^abducible\((.*)\)\.$", choice),
        (r"^evidence\((.*),true\)\.$", r":- not \1."),
        (r"^evidence\((.*),false\)\.$", r":- \1."),
    ]:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    path = program.with_suffix(".lp")
    path.write_text("\n".join([text, *sorted(shown), FEWEST if smallest else ""]))
    return path


def our_sets(output: str) -> Explanations:
    return [frozenset(row["assumptions"]) for row in json.loads(output)["explanations"]]


def their_sets(output: str) -> Explanations:
    return [frozenset(line.split()) for line in re.findall(r"Answer: .*\n(.*)", output)]


def beside_clingo(setting: Setting, family: str, size: int, k: int) -> Row:
    """For all explanations the sets must be the same; for the best k, the least size."""
    program = generate(setting, family, size, "--abductive")
    ours = time_process(
        [setting.command, "explain", program, "-k", str(k), "--json", "--threads", "1"],
        setting.patience,
    )
    options = SMALLEST_MODELS if k else MINIMAL_MODELS
    theirs = time_process(
        [sys.executable, "-m", "clingo", for_clingo(program, k > 0), *options], setting.patience
    )
    agree, note = None, ""
    if ours and theirs:
        mine, other = our_sets(ours.output), their_sets(theirs.output)
        agree = len(mine[0]) == len(other[-1]) if k else set(mine) == set(other)
        note = f"{len(mine[0])} assumptions" if k else f"{len(mine):,} explanations"
    return Row(
        "the ten smallest explanations" if k else "all minimal explanations",
        f"{family} {size}",
        ours.seconds if ours else None,
        "clingo",
        theirs.seconds if theirs else None,
        agree,
        note,
    )


def beside_posteriors(setting: Setting, family: str, size: int) -> Row:
    common = ["--json", "--threads", "1"]
    abductive = generate(setting, family, size, "--abductive")
    best = time_process(
        [setting.command, "explain", abductive, "-k", "10", *common], setting.patience
    )
    posteriors = time_process(
        [setting.command, "query", generate(setting, family, size), *common], setting.patience
    )
    return Row(
        "the ten smallest explanations, beside our own posteriors",
        f"{family} {size}",
        best.seconds if best else None,
        "abduce query",
        posteriors.seconds if posteriors else None,
    )


def most_probable(setting: Setting, family: str, size: int) -> Row:
    words: list[str | Path] = [setting.command, "explain", generate(setting, family, size)]
    words += ["--method", "minimal", "--brief", "--json", "--threads", "1"]
    ours = time_process(words, setting.patience)
    note = "exact" if ours and json.loads(ours.output)["exact"] else "not proven"
    seconds = ours.seconds if ours else None
    return Row("Poole's five most probable explanations", f"{family} {size}", seconds, note=note)


def run(setting: Setting) -> Iterator[Row]:
    yield beside_clingo(setting, "adder", 64, 0)
    for family, size in [("adder", 128), ("services", 800)]:
        yield beside_clingo(setting, family, size, 10)
        yield beside_posteriors(setting, family, size)
    for family, size in [("smokers", 16), ("noisyor", 120), ("services", 800)]:
        yield most_probable(setting, family, size)
