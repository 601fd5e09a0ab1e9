"""What Python adds: a table of cases beside the command, and one question beside pyAgrum."""

from collections.abc import Iterator

import abduce
import numpy
import pandas
from classic_networks import Case, classic_cases
from harness import Row, Setting, time_call, time_process
from networks import beside_pyagrum, unplanned

from cases import HYPOTHESES, ROWS, command, draw_table

REPEATS = 100


def table_of_cases(setting: Setting, case: Case) -> Iterator[Row]:
    """Both sides load the model. The command reads and writes CSV; Python has its table at hand."""
    table, output = setting.scratch / "python-cases.csv", setting.scratch / "python-answers.csv"
    draw_table(case.path, list(case.evidence), ROWS, table)
    header, body = table.read_bytes().split(b"\n", 1)
    table.write_bytes(header + b"\n" + body * REPEATS)
    theirs = time_process([*command(setting, case, table, 1), "-o", output], setting.patience)
    hypotheses = case.hypotheses[:HYPOTHESES]
    strings = pandas.read_csv(table, dtype=str, keep_default_na=False)
    for kind, frame in (("strings", strings), ("categories", strings.astype("category"))):

        def ask(frame: pandas.DataFrame = frame) -> pandas.DataFrame:
            return abduce.load(case.path).query_cases(frame, hypotheses, threads=1)

        seconds, answers = time_call(ask)
        job, name = "a DataFrame of cases", f"{case.name}, {ROWS * REPEATS:,} rows of {kind}"
        if theirs is None:
            yield Row(job, name, seconds, "the command")
            continue
        written = pandas.read_csv(output, usecols=hypotheses, float_precision="round_trip")
        agree = numpy.array_equal(answers[hypotheses], written[hypotheses])
        yield Row(job, name, seconds, "the command", theirs.seconds, agree)


def one_question(setting: Setting, case: Case) -> Iterator[Row]:
    """All posteriors, as far as Python's own objects."""
    model = abduce.load(case.path)
    free = {name: states for name, states in model.variables.items() if name not in case.evidence}

    def ask(model: abduce.Model) -> abduce.Answer:
        answer = model.query(case.evidence, threads=1)
        answer.to_dict()
        return answer

    posteriors = ask(model).posteriors
    values = [posteriors[f"{name}={states[0]}"] for name, states in free.items()]
    for job, seconds in (
        ("the first question in Python, with conversion", unplanned(model, ask)[0]),
        ("a later question in Python, with conversion", time_call(lambda: ask(model))[0]),
    ):
        yield beside_pyagrum(setting, case, (job, "posteriors"), list(free), (seconds, values))


def run(setting: Setting) -> Iterator[Row]:
    cases = {case.name: case for case in classic_cases(setting)}
    yield from one_question(setting, cases["alarm"])
    for name in ("alarm", "hepar2"):
        yield from table_of_cases(setting, cases[name])
