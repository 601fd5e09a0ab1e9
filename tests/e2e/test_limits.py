"""Outsized input, under a cap on memory and processor time: an answer, or a useful refusal."""

import gzip
import itertools
import json
import sys

import pytest
from conftest import Abduce

CAPPED = "ulimit -v 3000000 -t 60; abduce"


def grid(side: int) -> str:
    """A Markov network in UAI format, as wide as its side."""
    cells = list(itertools.product(range(side), repeat=2))
    edges = [(r * side + c, r * side + c + 1) for r, c in cells if c + 1 < side]
    edges += [(r * side + c, (r + 1) * side + c) for r, c in cells if r + 1 < side]
    scopes = "".join(f"2 {a} {b}\n" for a, b in edges)
    tables = "".join(f"4 {2 + i % 3} 1 {1 + i % 2} {2 + i % 5}\n" for i in range(len(edges)))
    return f"MARKOV\n{len(cells)}\n{'2 ' * len(cells)}\n{len(edges)}\n{scopes}{tables}"


def test_a_network_too_wide_has_no_exact_answer_but_its_best_state_is_bounded(
    abduce: Abduce,
) -> None:
    abduce.write("grid.uai", grid(70))
    refusal = abduce.shell(f"{CAPPED} query grid.uai -H 0 --exact", status=3).stderr
    assert "too wide" in refusal and "--time-limit" in refusal
    done = abduce.shell(f"{CAPPED} explain grid.uai --method mpe -k 1 --time-limit 4 --json")
    assert len(json.loads(done.stdout)["explanations"][0]["assignment"]) == 70 * 70


def test_little_memory_costs_only_time(abduce: Abduce) -> None:
    abduce.write("grid.uai", grid(16))
    question = ["query", "grid.uai", "-H", "0=1", "-H", "130=1"]
    roomy, tight = abduce.json(*question), abduce.json(*question, "--memory-limit", "2M")
    assert tight["exact"] and tight["log_evidence"] == pytest.approx(roomy["log_evidence"])
    assert tight["hypotheses"][0] == pytest.approx(roomy["hypotheses"][0])


def test_a_table_over_sixty_parents_is_refused(abduce: Abduce) -> None:
    names = [f"v{i}" for i in range(61)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}\n" for name in names)
    text += "".join(f"probability ({name}) {{ table 0.5, 0.5; }}\n" for name in names[1:])
    text += f"probability (v0 | {', '.join(names[1:])}) {{ default 0.5, 0.5; }}\n"
    abduce.write("wide.bif", text)
    assert "ABDUCE_MAX_TABLE_ENTRIES" in abduce.shell(f"{CAPPED} info wide.bif", status=3).stderr


def test_a_rule_with_sixty_causes_is_answered(abduce: Abduce) -> None:
    abduce.write("or.pl", "0.01::cause(I) :- between(1, 60, I).\nseen :- cause(_).\nquery(seen).")
    answer = json.loads(abduce.shell(f"{CAPPED} query or.pl --json").stdout)
    assert answer["hypotheses"][0]["posterior"] == pytest.approx(1 - 0.99**60)


def test_a_term_nested_100000_deep_is_answered(abduce: Abduce) -> None:
    term = "s(" * 100_000 + "z" + ")" * 100_000
    abduce.write("deep.pl", f"0.3::p({term}).\nq :- p(X), X \\= z.\nquery(q).")
    answer = json.loads(abduce.shell(f"{CAPPED} query deep.pl --json").stdout)
    assert answer["hypotheses"][0]["posterior"] == pytest.approx(0.3)


def test_a_program_that_grounds_for_ever_is_refused(abduce: Abduce) -> None:
    abduce.write("nat.pl", "0.5::nat(0).\nnat(Y) :- nat(X), Y is X + 1.\nquery(nat(_)).")
    refusal = abduce.shell(f"{CAPPED} query nat.pl", status=3).stderr
    assert "nat/1" in refusal and "ABDUCE_MAX_GROUND" in refusal


def test_gzip_is_unpacked_only_up_to_the_limit(abduce: Abduce) -> None:
    (abduce.folder / "blank.bif.gz").write_bytes(gzip.compress(b" " * 5_000_000))
    script = f"export ABDUCE_MAX_FILE_BYTES=1000000; {CAPPED} info blank.bif.gz"
    assert "ABDUCE_MAX_FILE_BYTES" in abduce.shell(script, status=3).stderr


@pytest.mark.parametrize(
    "question", ["query grid.uai --time-limit 2", "explain grid.uai -m mpe -k 1 --time-limit 2"]
)
def test_the_whole_process_keeps_to_the_memory_limit(abduce: Abduce, question: str) -> None:
    abduce.write("grid.uai", grid(40))
    # A child of a larger process would inherit its peak, so a small one stands between.
    abduce.write(
        "peak.py",
        "import resource, subprocess, sys\n"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)\n"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)\n",
    )
    done = abduce.shell(f"{sys.executable} -S peak.py abduce {question} --memory-limit 60M")
    assert int(done.stdout) < 66 * 1024
