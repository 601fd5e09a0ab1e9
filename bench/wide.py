"""Inputs beyond those of the comparisons, whole process: how time and memory grow."""

import itertools
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from classic_networks import classic_cases
from harness import Row, Setting, run_for_memory

JOB = "other questions"
METHODS = ["map", "mpe", "mre", "tree", "causal-tree", "frugal", "independent"]


def timed(setting: Setting, job: str, name: str, words: list[str | Path]) -> Row:
    run, memory = run_for_memory([setting.command, *words, "--threads", "1"], setting.patience)
    if run is None:
        return Row(job, name, None)
    proven = '"exact":false' not in run.output[:100]
    return Row(job, name, run.seconds, note=memory + ("" if proven else ", not exact"))


def write_band(size: int, model: Path, findings: Path) -> None:
    """Each variable depends on two of the six before it, and every tenth is observed."""
    draw = random.Random(size)
    lines = [f"variable v{i} {{ type discrete [2] {{ yes, no }}; }}" for i in range(size)]
    for i in range(size):
        parents = [f"v{j}" for j in draw.sample(range(max(0, i - 6), i), min(i, 2))]
        lines.append(f"probability (v{i} {'|' * bool(parents)} {', '.join(parents)}) {{")
        for states in itertools.product(("yes", "no"), repeat=len(parents)):
            chance = draw.randint(5, 95)
            label = f"({', '.join(states)})" if parents else "table"
            lines.append(f"{label} {chance / 100}, {(100 - chance) / 100};")
        lines.append("}")
    model.write_text("\n".join(lines))
    findings.write_text("".join(f"v{i}=yes\n" for i in range(7, size, 10)))


def growth(setting: Setting) -> Iterator[Row]:
    model, findings = setting.scratch / "band.bif", setting.scratch / "band.txt"
    for size in (10_000, 100_000):
        write_band(size, model, findings)
        for command in (["query"], ["explain"], ["explain", "--method", "mpe"]):
            words: list[str | Path] = [*command, model, "--evidence-file", findings, "--json"]
            yield timed(setting, "long networks", f"{' '.join(command)}, {size:,} nodes", words)


def classics(setting: Setting) -> Iterator[Row]:
    for case in classic_cases(setting):
        asked: list[str | Path] = [case.path, "--json"]
        asked += [word for item in case.evidence.items() for word in ("-e", "=".join(item))]
        yield timed(setting, "explain with only findings", case.name, ["explain", *asked])
        if case.name == "hepar2":
            for method in METHODS:
                words = ["explain", *asked, "--method", method]
                yield timed(setting, JOB, f"hepar2, --method {method}", words)
            yield timed(setting, JOB, "hepar2, next", ["next", *asked])
            page = ["explain", *asked, "--html", setting.scratch / "page.html"]
            yield timed(setting, JOB, "hepar2, --html", page)
        if case.name == "andes":
            named = [word for hypothesis in case.hypotheses for word in ("-H", hypothesis)]
            words = ["explain", *asked, *named, "-k", "100"]
            yield timed(setting, JOB, "andes, the best 100", words)
            lines = case.path.read_text().splitlines()
            names = [line.split()[1] for line in lines if line.startswith("variable")]
            many = [word for name in names[:200] for word in ("-H", name)]
            yield timed(setting, JOB, "andes, all pairs of 200", ["compete", *asked, *many])


def inner_loop(setting: Setting) -> Iterator[Row]:
    build = setting.command.parent
    subprocess.run(["ninja", "-C", build, "inner_loop"], check=True, stdout=subprocess.DEVNULL)
    for line in subprocess.check_output([build / "inner_loop"], text=True).splitlines():
        entries, each = int(line.split()[0]), float(line.split()[1])
        name = f"a table of {entries * 8 >> 10:,} KiB"
        yield Row("the inner loop", name, entries * each / 1e9, note=f"{each:.2f} ns an entry")


def run(setting: Setting) -> Iterator[Row]:
    yield from classics(setting)
    for model in sorted((setting.data / "networks" / "uai").glob("*.uai")):
        words: list[str | Path] = ["query", model, "--evidence-file", f"{model}.evid", "--json"]
        yield timed(setting, JOB, f"{model.stem}, all posteriors", words)
    yield from growth(setting)
    yield from inner_loop(setting)
