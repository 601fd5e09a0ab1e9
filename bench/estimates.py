"""Diagnosis among 600 diseases, as the positive findings take it from exact sums to estimates."""

import json
import math
import random
from collections.abc import Iterator
from pathlib import Path

from harness import Row, Setting, time_process

DISEASES = 600
NEGATIVES = 20


def write_case(positives: int, patient: int, path: Path) -> None:
    """Noisy-OR findings in the shape of QMR-DT, drawn from a patient with a few diseases."""
    draw = random.Random(1000 * patient + positives)
    ill = set(draw.sample(range(DISEASES), 4))
    lines = [f"{10 ** draw.uniform(-4, -2):.8f}::d{i}." for i in range(DISEASES)]
    wanted = {True: positives, False: NEGATIVES}
    while any(wanted.values()):
        causes = draw.sample(range(DISEASES), min(150, math.ceil(draw.lognormvariate(2, 1))))
        links = {cause: draw.choice([0.025, 0.2, 0.5, 0.8, 0.985]) for cause in causes}
        present = any(draw.random() < chance for cause, chance in links.items() if cause in ill)
        if wanted[present]:
            wanted[present] -= 1
            name = f"f{len(lines)}"
            lines += [f"{chance}::{name} :- d{cause}." for cause, chance in links.items()]
            lines += [f"0.001::{name}.", f"evidence({name}, {str(present).lower()})."]
    path.write_text("\n".join(lines + [f"query(d{i})." for i in range(DISEASES)]))


def run(setting: Setting) -> Iterator[Row]:
    model = setting.scratch / "diseases.pl"
    for positives, patient in [(10, 0), (20, 0), (30, 0), *((40, i) for i in range(10)), (60, 0)]:
        write_case(positives, patient, model)
        name = f"{positives} positive, patient {patient + 1}"
        words: list[str | Path] = [setting.command, "query", model, "--json", "--threads", "1"]
        if (done := time_process(words, setting.patience)) is None:
            yield Row("600 diseases", name, None)
            continue
        answer = json.loads(done.output)
        error = max(each.get("error", 0) for each in answer["hypotheses"])
        note = "exact" if answer["exact"] else f"errors up to {error:.4f}"
        yield Row("600 diseases", name, done.seconds, note=note)
