"""MPE on the UAI competition's wide models, beside the best of toulbar2's settings.

Where toulbar2 proves its answer, the row has both times. Elsewhere it compares the best log10
value of each after 1, 5 and 20 s, as far as `--patience` goes. Our limit is on the wall clock and
toulbar2's on CPU time, so a busy machine favours it.
"""

import gzip
import json
import math
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Row, Setting, run_once, time_process

CHECKPOINTS = (1, 5, 20)
PEER = "toulbar2"
SETTINGS = ("vac", "vns")
TIE = 5e-4  # toulbar2 prints three decimals


@dataclass(frozen=True)
class Log:
    """When one run found each solution, with its log10 value, and how long its proof took."""

    solutions: list[tuple[float, float]]
    proof: float | None


def run_peer(words: list[str | Path], seconds: int) -> Log:
    run = run_once(words, 10 * seconds + 10)
    if run is None:
        return Log([], None)
    own_time = re.search(r"^CPU: (\S+)", run.output, re.MULTILINE)  # without starting Python
    took = float(own_time[1]) if own_time else run.seconds
    found = re.findall(r"New solution: \S+ energy: (\S+) (?:.*?([\d.]+) seconds)?", run.output)
    solutions = [
        (float(when or min(took, seconds)), -float(energy) / math.log(10)) for energy, when in found
    ]
    return Log(solutions, took if "\nOptimum: " in run.output else None)


def peer_logs(model: Path, checkpoints: list[int]) -> list[Log]:
    """Once a setting has a proof, the others get only as long as that took."""
    runs: list[tuple[list[str | Path], int]] = []
    if shutil.which(PEER):
        # Version 1.1 does not say when it found a solution, so it runs to each checkpoint.
        runs += [([PEER, model, f"{model}.evid", "-timer={}"], each) for each in checkpoints]
    script = Path(__file__).with_name("toulbar2_peer.py")
    runs += [([sys.executable, script, model, way, "{}"], checkpoints[-1]) for way in SETTINGS]
    logs: list[Log] = []
    for (*words, limit), most in runs:
        seconds = min([most, *(math.ceil(log.proof) for log in logs if log.proof)])
        logs.append(run_peer([*words, str(limit).format(seconds)], seconds))
    return logs


def compare(setting: Setting, name: str, model: Path) -> Iterator[Row]:
    checkpoints = [each for each in CHECKPOINTS if each <= max(setting.patience, 1)]
    logs = peer_logs(model, checkpoints)
    words: list[str | Path] = [setting.command, "explain", model, "-E", f"{model}.evid"]
    words += ["--method", "mpe", "-k", "1", "--brief", "--json", "--threads", "1", "--time-limit"]

    def theirs_by(seconds: float) -> float:
        values = [value for log in logs for when, value in log.solutions if when <= seconds]
        return max(values, default=-math.inf)

    def read(output: str) -> tuple[float, bool]:
        answer = json.loads(output)
        return answer["explanations"][0]["log_joint"] / math.log(10), answer["exact"]

    if proofs := [log.proof for log in logs if log.proof]:
        run = time_process([*words, "0"], 10 * checkpoints[-1])
        agree = abs(read(run.output)[0] - theirs_by(math.inf)) < TIE if run else None
        yield Row("MPE, wide models", name, run.seconds if run else None, PEER, min(proofs), agree)
        return
    proof, value, notes = None, -math.inf, []
    for seconds in checkpoints:
        if proof is None and (run := run_once([*words, str(seconds)], seconds + 30)):
            value, exact = read(run.output)
            proof = run.seconds if exact else None
        lead = value - theirs_by(seconds)
        verdict = "better" if lead > TIE else "worse" if lead < -TIE else "equal"
        notes.append(f"{seconds} s: {verdict} ({value:.3f}, {theirs_by(seconds):.3f})")
    yield Row("MPE, wide models", name, proof, PEER, None, note="; ".join(notes))


def run(setting: Setting) -> Iterator[Row]:
    for packed in sorted((setting.data / "wide").glob("mpe-*.uai.gz")):
        stem = packed.name.removesuffix(".uai.gz")
        model = setting.scratch / f"{stem}.uai"
        model.write_bytes(gzip.decompress(packed.read_bytes()))
        shutil.copyfile(packed.with_name(f"{stem}.evid"), f"{model}.evid")
        yield from compare(setting, stem.removeprefix("mpe-"), model)
