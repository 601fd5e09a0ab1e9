"""Models too wide to sum: estimates, their errors, and what is said of them."""

import csv
import io
import re

import pytest
from conftest import Abduce

PARTS = 50
ROUGH = ("--tolerance", "0.02")


def tangle(abduce: Abduce) -> str:
    """Every two parts share a finding that says nothing, which makes the model as wide as it has
    parts. The findings `sign0` and `sign1` alone matter, so the answers are known."""
    nodes = []

    def node(name: str, parents: str, chances: list[float], mark: str = "") -> None:
        table = " ".join(f"{chance} {1 - chance}" for chance in chances)
        nodes.append(
            f'<cpt id="{name}"><state id="yes"{mark}/><state id="no"/>'
            f"<parents>{parents}</parents><probabilities>{table}</probabilities></cpt>"
        )

    for i in range(PARTS):
        node(f"p{i}", "", [0.1], ' fault="true"')
    node("sign0", "p0 p1", [0.9, 0.9, 0.3, 0.01])
    node("sign1", "p0", [0.8, 0.2])
    links = [(i, j) for i in range(PARTS) for j in range(i)]
    for i, j in links:
        node(f"x{i}_{j}", f"p{i} p{j}", [0.5, 0.500001, 0.500001, 0.5])
    abduce.write("seen.txt", "".join(f"x{i}_{j}=yes\n" for i, j in links))
    text = f'<smile version="1.0" id="tangle"><nodes>{"".join(nodes)}</nodes></smile>'
    return abduce.write("tangle.xdsl", text)


# Both, only p0, only p1 and neither, given sign0.
CELLS = [weight / 0.1251 for weight in (0.009, 0.081, 0.027, 0.0081)]
ASKED = ("-E", "seen.txt", "-e", "sign0=yes", "-H", "p0=yes", "-H", "p1=yes", *ROUGH)


def test_posteriors_and_pairs_lie_within_their_errors(abduce: Abduce) -> None:
    answer = abduce.json("compete", tangle(abduce), *ASKED)
    assert answer["estimated"] and not answer["exact"]
    first = answer["hypotheses"][0]
    assert 0 < first["error"] <= 0.02 and first["prior_error"] == 0
    assert first["posterior"] == pytest.approx(CELLS[0] + CELLS[1], abs=1.5 * first["error"])
    low, high = first["bayes_factor_range"]
    assert low < first["bayes_factor"] < high
    (pair,) = answer["pairs"]
    assert pair["table"] == pytest.approx(CELLS, abs=1.5 * pair["error"])
    assert pair["degree"] > pair["degree_error"] > 0


def test_the_seed_decides_the_digits_and_threads_do_not(abduce: Abduce) -> None:
    question = ("query", tangle(abduce), *ASKED)
    one = abduce.json(*question, "--threads", "1")
    assert one == abduce.json(*question, "--threads", "3")
    assert one != abduce.json(*question, "--seed", "2")


def test_text_shows_no_digit_beyond_the_error(abduce: Abduce) -> None:
    text = abduce.text("query", tangle(abduce), *ASKED)
    shown = re.findall(r"\d+(?:\.(\d+))?%\s±\d+(?:\.(\d+))?", text)
    assert len(shown) == 2 and all(len(value) == len(error) for value, error in shown)
    assert "19 times in 20" in " ".join(text.split())


def test_exact_refuses(abduce: Abduce) -> None:
    assert "too wide" in abduce.run("query", tangle(abduce), *ASKED, "--exact", status=3).stderr


def test_explanations_and_tests_have_errors(abduce: Abduce) -> None:
    answer = abduce.json("next", tangle(abduce), *ASKED, "--time-limit", "20")
    assert answer["tests"][0]["variable"] == "sign1"
    assert answer["tests"][0]["bits"] > answer["tests"][0]["bits_error"] > 0


def test_a_table_of_cases_has_a_column_of_errors(abduce: Abduce) -> None:
    abduce.write("cases.csv", "sign0\nyes\nno\n")
    asked = ("-E", "seen.txt", "-H", "p0=yes", "--cases", "cases.csv", *ROUGH)
    rows = list(csv.DictReader(io.StringIO(abduce.text("query", tangle(abduce), *asked))))
    for row, truth in zip(rows, (CELLS[0] + CELLS[1], 0.01 / 0.8749), strict=True):
        error = float(row["posterior_error"])
        assert error > 0 and float(row["p0=yes"]) == pytest.approx(truth, abs=1.5 * error)


def test_pairs_are_estimated_for_a_table_of_cases(abduce: Abduce) -> None:
    abduce.write("cases.csv", "sign0\nyes\n")
    asked = ("-E", "seen.txt", "-H", "p0=yes", "-H", "p1=yes", "--cases", "cases.csv", *ROUGH)
    (row,) = csv.DictReader(io.StringIO(abduce.text("compete", tangle(abduce), *asked)))
    both, first, second, neither = CELLS
    degree = sum(
        (without - given) / (without + given) / 2
        for given, without in [
            (both / (both + second), first / (first + neither)),
            (both / (both + first), second / (second + neither)),
        ]
    )
    error = float(row["degree_error"])
    assert 0 < error < 0.2
    assert float(row["p0=yes vs p1=yes"]) == pytest.approx(degree, abs=error)
