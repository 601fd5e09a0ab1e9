"""Threads, fork and Ctrl-C."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import abduce
import pytest
from helpers import ALARM, ASIA, run_script


def test_threads_share_a_model() -> None:
    findings = [{"xray": x, "dysp": d} for x, d in itertools.product([True, False, None], repeat=2)]
    atoms = [{"alarm": a, "earthquake": e} for a, e in itertools.product([True, False], repeat=2)]
    for load, questions in (
        (lambda: abduce.load(ASIA), findings),
        (lambda: abduce.parse(ALARM, "pl"), atoms),
    ):
        expected = [load().query(each) for each in questions]
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(load().query, questions * 30)) == expected * 30


def test_a_model_works_after_a_fork_while_in_use(tmp_path: Path) -> None:
    script = f"""
import os, signal, threading, abduce
network = abduce.load(abduce.EXAMPLES / "asia.bif")
program = abduce.parse({ALARM!r}, "pl")
cases = {{"xray": ["yes", "no"] * 3000}}
def ask():
    return network.query_cases(cases, "lung", threads=2)["lung=yes"], program.query("alarm")
def keep_asking():
    while True:
        ask()
expected = ask()
threading.Thread(target=keep_asking, daemon=True).start()
for _ in range(5):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        os._exit(ask() != expected)
    print(os.waitpid(child, 0)[1])
"""
    assert run_script(script, tmp_path).split() == ["0"] * 5


def test_a_fork_does_not_inherit_a_programs_locks(tmp_path: Path) -> None:
    # The thread spends much of its time adding terms to the store, which has locks.
    script = """
import itertools, os, signal, threading, abduce
model = abduce.parse("0.5::c. h(_). g(X) :- between(1, 300, Y), h(t(X, Y)), Y > 299, c.", "pl")
def keep_asking():
    for i in itertools.count():
        model.query(None, f"g({i})")
threading.Thread(target=keep_asking, daemon=True).start()
for _ in range(60):
    if (child := os.fork()) == 0:
        signal.alarm(20)
        os._exit(model.query(None, "g(x)").posteriors != {"g(x)": 0.5})
    assert os.waitpid(child, 0)[1] == 0
print("none hung")
"""
    assert run_script(script, tmp_path) == "none hung\n"


@pytest.mark.parametrize(
    "call",
    [
        "abduce.study(models=10**10, threads=1)",
        "os.mkfifo('never.bif'); abduce.load('never.bif')",
        "abduce.parse('0.5::p. q :- p, between(1, inf, N), N < 0. query(q).', 'pl').query()",
    ],
)
def test_ctrl_c_stops_a_long_call(tmp_path: Path, call: str) -> None:
    # The timer's thread runs only if the call has let go of the GIL.
    script = f"""
import os, signal, threading, abduce
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.alarm(60)
threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt as error:
    print("stopped", error.__context__, abduce.study(models=10).exact)
"""
    assert run_script(script, tmp_path) == "stopped None True\n"
