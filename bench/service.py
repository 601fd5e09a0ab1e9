"""`abduce serve`: requests a second, memory over a million of them, and a click's redraw."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness import Row, Setting
from playwright.sync_api import sync_playwright

QUESTION = {"evidence": ["BP=LOW", "HRBP=HIGH"], "hypotheses": ["HYPOVOLEMIA", "LVFAILURE"]}
BETWEEN_CLICKS = 0.2
"""Seconds. Without a graphics card, the last frame is otherwise still being painted."""
# From the click to the frame after the new answer is in the page.
CLICK = """async (row) => {
    const start = performance.now();
    document.querySelectorAll("#tests .states")[row].querySelector("button").click();
    await new Promise(done => new MutationObserver(done)
        .observe(document.body, {attributeFilter: ["aria-busy"]}));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


@contextmanager
def server(setting: Setting, name: str) -> Iterator[tuple[str, int]]:
    model = next(setting.data.glob(f"networks/models/{name}.bif*"))
    words: list[str | Path] = [setting.command, "serve", model, "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().decode().strip(), process.pid
        finally:
            process.terminate()


def requests(setting: Setting) -> Iterator[Row]:
    body = setting.scratch / "question.json"
    body.write_text(json.dumps(QUESTION))
    with server(setting, "alarm") as (address, pid):
        for count in (100_000, 1_000_000):
            words = ["ab", "-q", "-k", "-c", "8", "-n", str(count), "-T", "application/json"]
            start = time.perf_counter()
            said = subprocess.check_output([*words, "-p", str(body), f"{address}api/query"])
            seconds = time.perf_counter() - start
            status = Path(f"/proc/{pid}/status").read_text()
            memory = int(status.split("VmRSS:")[1].split()[0]) / 1024
            note = f"wall time; {count / seconds:,.0f} a second; then {memory:.1f} MiB"
            answered = b"Non-2xx" not in said
            yield Row("JSON requests", f"alarm, {count:,}", seconds, agree=answered, note=note)


def clicks(setting: Setting) -> Iterator[Row]:
    with sync_playwright() as playwright:
        offline = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=offline)
        for name in ("hepar2", "pathfinder"):
            with server(setting, name) as (address, _):
                page = browser.new_page()
                page.goto(address)
                page.wait_for_selector("#tests button")
                rows = page.evaluate(
                    "[...document.querySelectorAll('#tests .states')]"
                    ".flatMap((row, i) => row.querySelector('button') ? [i] : [])"
                )
                times = []
                for row in rows[:11]:
                    time.sleep(BETWEEN_CLICKS)
                    times.append(page.evaluate(CLICK, row) / 1000)
                note = f"wall time, the median of 11; the slowest took {max(times) * 1000:.0f} ms"
                yield Row("a click in the workbench", name, statistics.median(times), note=note)


def run(setting: Setting) -> Iterator[Row]:
    yield from clicks(setting)
    if shutil.which("ab"):
        yield from requests(setting)
    else:
        print("JSON requests are left out; install ab (Debian: apache2-utils)")
