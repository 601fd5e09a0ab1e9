"""Tables of cases as DataFrames, mappings and files."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import abduce
import numpy
import pandas
import pytest
from helpers import ALARM, ASIA, PUMP, PUMP_CASES, command, run_script

MODEL = abduce.load(ASIA)


def posteriors(*findings: dict[str, str]) -> list[Any]:
    return [pytest.approx(MODEL.query(each).posteriors["lung=yes"]) for each in findings]


def as_rows(table: Any) -> list[dict[str, Any]]:
    names = list(table)
    return [
        {name: None if pandas.isna(cell) else cell for name, cell in zip(names, row, strict=True)}
        for row in zip(*(table[name] for name in names), strict=True)
    ]


@pytest.mark.parametrize("verb", ["query", "compete", "explain"])
def test_rows_are_the_commands(verb: str) -> None:
    lines = command(verb, PUMP, "--cases", PUMP_CASES, "--json").splitlines()
    frame = pandas.read_csv(PUMP_CASES)
    ask = getattr(abduce.load(PUMP), f"{verb}_cases")
    for cases in (frame, frame.to_dict("list"), PUMP_CASES):
        assert as_rows(ask(cases)) == list(map(json.loads, lines))


@pytest.mark.parametrize(
    "column",
    [
        pandas.Series(["yes", None, "no"]),
        pandas.Series(["yes", math.nan, "no"], dtype=object),
        pandas.Series(["yes", None, "no"], dtype="string"),
        pandas.Series(["yes", None, "no"], dtype=pandas.CategoricalDtype(["unused", "no", "yes"])),
        pandas.Series([True, None, False], dtype="boolean"),
        pandas.Series([True, None, False], dtype=object),
        numpy.array(["yes", "", "no"]),
        (True, pandas.NA, False),
    ],
)
def test_kinds_of_column(column: Any) -> None:
    expected = posteriors({"xray": "yes"}, {}, {"xray": "no"})
    for cases in ({"xray": column}, pandas.DataFrame({"xray": column})):
        assert list(MODEL.query_cases(cases, "lung=yes")["lung=yes"]) == expected


@pytest.mark.parametrize("dtype", ["Int64", "float64", "float32", "category"])
def test_integers_with_a_gap(dtype: str) -> None:
    model = abduce.Builder().variable("n", [2, 1, 0]).table("n", [], [0.2, 0.3, 0.5]).build()
    cases = pandas.DataFrame({"n": pandas.Series([0, None, 2], dtype=dtype)})
    with pytest.warns(abduce.CaseWarning, match="also read as findings.*`keep`"):
        assert list(model.query_cases(cases, "n=0")["n=0"]) == pytest.approx([1, 0.5, 0])


def test_a_frame_keeps_its_index_and_other_columns() -> None:
    index = pandas.MultiIndex.from_tuples([("b", 1), ("a", 1), ("a", 1)], names=["ward", "bed"])
    cases = pandas.DataFrame(
        {"dysp": ["yes", "no", "yes"], 7: [[1], [2], [3]], "error": [1, 2, 3], "lung": "?!"}, index
    )
    before = cases.copy()
    answers = MODEL.query_cases(cases, "lung=yes", evidence={"smoke": "no"}, keep="lung")
    assert answers.index.equals(index) and answers.index.names == ["ward", "bed"]
    assert list(answers)[:4] == [7, "error_input", "lung", "lung=yes"]
    assert list(answers["lung=yes"]) == posteriors(
        *({"smoke": "no", "dysp": state} for state in cases.dysp)
    )
    answers.iloc[0, 1] = answers.iloc[0, 3] = 0
    assert cases.equals(before)


def test_an_empty_frame_has_the_same_columns() -> None:
    cases = pandas.DataFrame({"id": [1], "xray": ["yes"]})
    whole, empty = (MODEL.explain_cases(part, ["lung", "tub"]) for part in (cases, cases[:0]))
    assert len(empty) == 0 and empty.dtypes.equals(whole.dtypes)


def test_a_bad_row_gets_an_error_and_a_warning() -> None:
    with pytest.warns(abduce.CaseWarning, match="1 of 2 cases .* no state 'maybe'") as caught:
        answers = MODEL.query_cases({"xray": ["maybe", "yes"]}, "lung=yes")
    assert caught[0].filename == __file__
    assert math.isnan(answers["lung=yes"][0]) and answers["error"][1] is None


def test_a_bad_table_is_refused() -> None:
    with pytest.raises(abduce.InputError, match="looks like xray.*`keep`"):
        MODEL.query_cases({"xrey": ["yes"], "dysp": ["yes"]})
    with pytest.raises(abduce.UsageError, match="id has 2 cells, but xray has 1"):
        MODEL.query_cases({"xray": ["yes"], "id": [1, 2]})
    seen = pandas.Series(["yes", "no"])
    with pytest.raises(abduce.UsageError, match="indexes differ"):
        MODEL.query_cases({"xray": seen, "dysp": seen[::-1]})
    with pytest.raises(TypeError, match="xray must be a list"):
        MODEL.query_cases({"xray": "yes"})


def test_a_programs_atoms_are_columns() -> None:
    model = abduce.parse(ALARM, "pl")
    expected = [model.query({"alarm": each}).posteriors["burglary"] for each in (True, False)]
    for column in ([True, False], [1, 0]):
        assert model.query_cases({"alarm": column})["burglary"] == pytest.approx(expected)


def test_a_frame_scores_and_studies_as_its_file() -> None:
    model, frame = abduce.load(PUMP), pandas.read_csv(PUMP_CASES)
    assert model.score_cases(frame, truth="found") == model.score_cases(PUMP_CASES, truth="found")
    assert abduce.study(model, cases=frame) == abduce.study(model, cases=PUMP_CASES)


def test_a_score_gives_its_tables_as_frames() -> None:
    summary = abduce.load(PUMP).score_cases(PUMP_CASES, truth="found")
    assert summary.to_frame("confusion").cases.sum() == 60
    assert "share_true" in summary.to_frame("calibration")
    assert list(summary.to_frame().name) == [each.name for each in summary.hypotheses]


def test_no_python_runs_for_each_row() -> None:
    def lines_run(cases: Any) -> int:
        events = []

        def trace(frame: object, event: str, argument: object) -> Any:
            events.append(event)
            return trace

        MODEL.explain_cases(cases, "lung")
        sys.settrace(trace)
        try:
            MODEL.explain_cases(cases, "lung")
        finally:
            sys.settrace(None)
        return len(events)

    for kind in (dict, pandas.DataFrame):
        few, many = (kind({"id": range(2 * n), "xray": ["yes", "no"] * n}) for n in (5, 5000))
        assert lines_run(many) < lines_run(few) + 1000


def test_pandas_and_numpy_are_optional(tmp_path: Path) -> None:
    script = """
import sys
sys.modules["pandas"] = sys.modules["numpy"] = None
import abduce
model = abduce.load(abduce.EXAMPLES / "asia.bif")
print(model.explain_cases({"xray": ["yes"], "smoke": [True]}, ["lung", "tub"])["leader"])
try:
    model.query().to_frame()
except ImportError as error:
    print(error)
"""
    leader, message = run_script(script, tmp_path).splitlines()
    assert "lung" in leader and "needs pandas" in message
