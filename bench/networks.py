"""Single questions on the classic networks, beside pyAgrum and toulbar2."""

import json
import math
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import abduce
from classic_networks import Case, classic_cases
from harness import Row, Setting, run_once, time_call, time_process

PEER = Path(__file__).with_name("pyagrum_peer.py")
TOLERANCE = 1e-4
"""pyAgrum reads BIF in single precision."""


def unplanned(model: abduce.Model, ask: Callable[[abduce.Model], Any]) -> tuple[float, Any]:
    """The least CPU time of a question, each time put to a copy that has no plans yet."""
    frozen, times = pickle.dumps(model), []
    while True:
        copy = pickle.loads(frozen)
        start = time.process_time()
        answer = ask(copy)
        times.append(time.process_time() - start)
        if len(times) == 7 or sum(times) > 0.5:
            return min(times), answer.to_dict()


def beside_pyagrum(
    setting: Setting,
    case: Case,
    job: tuple[str, str],
    variables: Sequence[str],
    ours: tuple[float, list[float]],
) -> Row:
    question = json.dumps({"evidence": case.evidence, "variables": variables})
    peer = run_once([sys.executable, PEER, job[1], case.path, question], setting.patience)
    if peer is None:
        return Row(job[0], case.name, ours[0], "pyAgrum")
    answer = json.loads(peer.output)
    agree = all(
        math.isclose(a, b, abs_tol=TOLERANCE)
        for a, b in zip(ours[1], answer["values"], strict=True)
    )
    return Row(job[0], case.name, ours[0], "pyAgrum", answer["seconds"], agree)


def questions(setting: Setting, case: Case) -> Iterator[Row]:
    seconds, model = time_call(lambda: abduce.load(case.path))
    variables = model.info().to_dict()["variables"]
    yield beside_pyagrum(
        setting, case, ("loading a BIF file", "load"), [], (seconds, [len(variables)])
    )

    first = {
        v["name"]: f"{v['name']}={v['states'][0]}"
        for v in variables
        if v["name"] not in case.evidence
    }
    seconds, answer = unplanned(model, lambda m: m.query(case.evidence, threads=1))
    posteriors = {row["name"]: row["posterior"] for row in answer["hypotheses"]}
    values = [posteriors[name] for name in first.values()]
    yield beside_pyagrum(
        setting, case, ("all posteriors", "posteriors"), list(first), (seconds, values)
    )

    count = min(50, len(first))
    spread = [list(first)[i * len(first) // count] for i in range(count)]
    names = [first[variable] for variable in spread]
    seconds, answer = unplanned(
        model, lambda m: m.compete(case.evidence, hypotheses=names, threads=1)
    )
    pairs = {frozenset((row["a"], row["b"])): row for row in answer["pairs"]}
    values = [
        pairs[frozenset((a, b))][field]
        for field in ("joint", "prior_joint")
        for i, a in enumerate(names)
        for b in names[i + 1 :]
    ]
    yield beside_pyagrum(
        setting, case, ("all pairs of 50 hypotheses", "pairs"), spread, (seconds, values)
    )
    if case.name == "diabetes":
        yield on_two_threads(model, case, names)

    seconds, answer = unplanned(
        model,
        lambda m: m.explain(case.evidence, hypotheses=case.targets, k=1, brief=True, threads=1),
    )
    values = [answer["explanations"][0]["posterior"]]
    yield beside_pyagrum(setting, case, ("marginal MAP", "map"), case.targets, (seconds, values))


def on_two_threads(model: abduce.Model, case: Case, names: list[str]) -> Row:
    def wall(threads: int) -> float:
        start = time.perf_counter()
        answers.append(model.compete(case.evidence, hypotheses=names, threads=threads))
        return time.perf_counter() - start

    answers: list[Any] = []
    one, two = (min(wall(threads) for _ in range(4)) for threads in (1, 2))
    agree = answers[0].to_dict() == answers[-1].to_dict()
    return Row("pairs on two threads", case.name, two, "one thread", one, agree, "wall time")


def write_uai(case: Case, target: Path) -> None:
    """With each scope sorted, without which toulbar2 1.1 gives wrong optima."""
    import pyagrum

    network = pyagrum.loadBN(str(case.path))
    nodes = sorted(network.nodes())
    scopes, tables = [], []
    for node in nodes:
        scope = sorted([node, *network.parents(node)])
        fastest_first = [network.variable(each).name() for each in reversed(scope)]
        values = network.cpt(node).reorganize(fastest_first).toarray().ravel()
        scopes.append(" ".join(map(str, [len(scope), *scope])))
        tables.append(" ".join([str(len(values)), *(f"{value:.7g}" for value in values)]))
    sizes = " ".join(str(network.variable(node).domainSize()) for node in nodes)
    target.write_text(
        "\n".join(["MARKOV", str(len(nodes)), sizes, str(len(nodes)), *scopes, *tables, ""])
    )
    findings = [
        f"{network.idFromName(name)} {network.variable(name).labels().index(state)}"
        for name, state in case.evidence.items()
    ]
    Path(f"{target}.evid").write_text(" ".join([str(len(findings)), *findings]) + "\n")


def beside_toulbar2(setting: Setting, case: Case) -> Iterator[Row]:
    uai = setting.scratch / f"{case.name}.uai"
    findings = [word for item in case.evidence.items() for word in ("-e", "=".join(item))]
    options = ["--method", "mpe", "-k", "1", "--threads", "1", "--json"]
    write_uai(case, uai)
    theirs = time_process(["toulbar2", uai, f"{uai}.evid"], setting.patience)
    optimum = re.search(r"Optimum: \S+ energy: (\S+)", theirs.output) if theirs else None
    for job, more in (("MPE, whole process", ["--brief"]), ("MPE with its posterior", [])):
        words: list[str | Path] = [
            setting.command,
            "explain",
            case.path,
            *findings,
            *options,
            *more,
        ]
        ours = time_process(words, setting.patience)
        if ours is None or theirs is None or optimum is None:
            yield Row(job, case.name, ours.seconds if ours else None, "toulbar2")
            continue
        log_joint = json.loads(ours.output)["explanations"][0]["log_joint"]
        agree = math.isclose(-log_joint, float(optimum[1]), abs_tol=5e-3)
        yield Row(job, case.name, ours.seconds, "toulbar2", theirs.seconds, agree)


def run(setting: Setting) -> Iterator[Row]:
    for case in classic_cases(setting):
        yield from questions(setting, case)
        if shutil.which("toulbar2"):
            yield from beside_toulbar2(setting, case)
