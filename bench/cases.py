"""Tables of cases: 12 posteriors for each row beside pyAgrum, a second thread, and memory."""

import csv
import gzip
import io
import json
import math
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from harness import Row, Setting, run_once, time_process

NETWORKS = "alarm hepar2 andes pathfinder pigs munin barley diabetes link munin1".split()
ROWS = 1000
HYPOTHESES = 12
PEER_SECONDS = 3.0
"""pyAgrum answers rows for this long, and its time is scaled to all of them."""
TOLERANCE = 1e-4
"""pyAgrum reads BIF in single precision."""


def plain_model(setting: Setting, name: str) -> Path:
    """The network, unpacked, since pyAgrum reads no gzip."""
    (source,) = (setting.data / "networks" / "models").glob(f"{name}.bif*")
    if source.suffix != ".gz":
        return source
    target = setting.scratch / f"{name}.bif"
    target.write_bytes(gzip.decompress(source.read_bytes()))
    return target


def question(setting: Setting, name: str) -> tuple[list[str], list[str]]:
    """The observed variables and the hypotheses of the network's case with the most hypotheses."""
    lines = (setting.data / "networks" / "cases.jsonl").read_text().splitlines()
    own = [c for c in map(json.loads, lines) if Path(c["model"]).name.split(".")[0] == name]
    case = max(own, key=lambda c: (min(len(c["hypotheses"]), HYPOTHESES), len(c["evidence"])))
    return list(case["evidence"]), case["hypotheses"][:HYPOTHESES]


def draw_table(model: Path, columns: Sequence[str], target: Path) -> None:
    """Cases drawn from the model itself."""
    import pyagrum

    pyagrum.initRandom(1)
    network = pyagrum.loadBN(str(model))
    generator = pyagrum.BNDatabaseGenerator(network)
    generator.drawSamples(ROWS)
    places = [generator.varOrderNames().index(column) for column in columns]
    with target.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["id", *columns])
        for row in range(ROWS):
            writer.writerow([row, *(generator.samplesLabelAt(row, place) for place in places)])


def peer(model: str, table: str, hypotheses: Sequence[str]) -> None:
    """Prints pyAgrum's CPU seconds and posteriors. It keeps its junction tree between rows."""
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    network = pyagrum.loadBN(model)
    wanted = [hypothesis.split("=", 1) for hypothesis in hypotheses]
    places = [(name, network.variable(name).labels().index(state)) for name, state in wanted]
    with Path(table).open(newline="") as file:
        rows = list(csv.DictReader(file))
    start = time.process_time()
    engine = pyagrum.LazyPropagation(network)
    engine.setTargets({name for name, _ in places})
    posteriors = []
    for row in rows:
        del row["id"]
        engine.updateEvidence({k: network.variable(k).labels().index(v) for k, v in row.items()})
        engine.makeInference()
        posteriors.append([engine.posterior(name)[state] for name, state in places])
        if time.process_time() - start > PEER_SECONDS:
            break
    print(json.dumps({"seconds": time.process_time() - start, "posteriors": posteriors}))


def command(setting: Setting, name: str, table: Path, threads: int) -> list[str | Path]:
    words: list[str | Path] = [setting.command, "query", plain_model(setting, name)]
    for hypothesis in question(setting, name)[1]:
        words += ["-H", hypothesis]
    return [*words, "--cases", table, "--threads", str(threads)]


def beside_pyagrum(setting: Setting, name: str) -> Row:
    """Our time is the whole process, with loading; pyAgrum's is its loop alone."""
    model, table = plain_model(setting, name), setting.scratch / f"{name}-cases.csv"
    columns, hypotheses = question(setting, name)
    draw_table(model, columns, table)
    job = "a table of cases, 12 hypotheses"
    ours = time_process(command(setting, name, table, 1), setting.patience)
    theirs = run_once([sys.executable, __file__, model, table, *hypotheses], setting.patience)
    if ours is None or theirs is None:
        return Row(job, name, ours.seconds if ours else None, "pyAgrum")
    answer = json.loads(theirs.output)
    rows = list(csv.DictReader(io.StringIO(ours.output)))
    agree = len(rows) == ROWS and all(
        math.isclose(float(row[hypothesis]), posterior, abs_tol=TOLERANCE)
        for row, posteriors in zip(rows, answer["posteriors"], strict=False)
        for hypothesis, posterior in zip(hypotheses, posteriors, strict=True)
    )
    done = len(answer["posteriors"])
    note = f"{ROWS} rows" + (f"; pyAgrum's time is scaled from {done}" if done < ROWS else "")
    return Row(job, name, ours.seconds, "pyAgrum", answer["seconds"] * ROWS / done, agree, note)


def at_length(setting: Setting) -> Iterator[Row]:
    """The table of alarm, repeated. No answer is reused from one row to another."""
    header, body = (setting.scratch / "alarm-cases.csv").read_bytes().split(b"\n", 1)
    table = setting.scratch / "alarm-long.csv"
    for rows in (100_000, 1_000_000, 10_000_000):
        with table.open("wb") as file:
            file.write(header + b"\n")
            file.writelines([body] * (rows // ROWS))
        label = f"alarm, {rows:,} rows"
        one = run_once([*command(setting, "alarm", table, 1), "-o", "/dev/null"], 600)
        if one is None:
            yield Row("a long table of cases", label, None)
            continue
        yield Row("a long table of cases", label, one.seconds, note=f"{one.peak_bytes >> 20} MiB")
        if rows == 1_000_000:
            two = run_once([*command(setting, "alarm", table, 2), "-o", "/dev/null"], one.wall * 9)
            wall, agree = (two.wall, two.output == one.output) if two else (None, None)
            job = "a table of cases on two threads"
            yield Row(job, label, wall, "one thread", one.wall, agree, "wall time")
    table.unlink()


def run(setting: Setting) -> Iterator[Row]:
    for name in NETWORKS:
        yield beside_pyagrum(setting, name)
    yield from at_length(setting)


if __name__ == "__main__":
    peer(sys.argv[1], sys.argv[2], sys.argv[3:])
