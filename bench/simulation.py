"""Glass's simulation beside a vectorised NumPy version of the same procedure."""

import json
from collections.abc import Iterator

import numpy as np
from harness import Row, Setting, time_call, time_process
from numpy.typing import NDArray

Array = NDArray[np.float64]
MODELS = 1_000_000
BLOCK = 10_000
"""Arrays of this length stay in the cache, which is NumPy's fastest."""
COLUMNS = [name + suffix for suffix in ("", "_half", "_both") for name in ("mex1", "mex2", "ind")]


def posterior(degree: float, spread: Array, share: Array) -> tuple[Array, Array, Array]:
    """P(H|E), P(G|E) and P(H,G|E)."""
    if degree == 0:
        return spread, share, spread * share
    d1 = degree + 0.2 * spread - 0.1
    d2 = 2 * degree - d1
    r1, r2 = (1 + d1) / (1 - d1), (1 + d2) / (1 - d2)
    k = (r2 - 1) / (r1 - 1)
    low = np.maximum(0, 1 - 1 / k)
    high = r2 / (r1 + r2 - 1) if degree > 0 else 1
    p = low + (high - low) * share
    q = 1 - k * (1 - p)
    return p, q, p * q / (r2 * (1 - p) + p)


def choice(h: Array, g: Array, neither: Array) -> NDArray[np.int8]:
    catch_all = (neither > np.maximum(h, g)).view(np.int8)
    return (g > h).view(np.int8) | 3 * catch_all


def count_block(degree: float, draws: Array) -> list[int]:
    """Successes in the order of COLUMNS, then what each scoring is out of."""
    p, q, both = posterior(degree, draws[0], draws[1])
    after = (both, p - both, q - both, 1 - p - q + both)
    x, y = p * draws[3], q * draws[4]
    low = np.maximum(0, y - x)
    second = low + (np.minimum(y, 1 - x) - low) * draws[5]
    otherwise = (y - second, x - y + second, second, 1 - x - second)
    w = [b + (a - b) * draws[2] for a, b in zip(after, otherwise, strict=True)]
    like = [a / b for a, b in zip(after, w, strict=True)]

    either = 1 - w[3]
    shrink = either / (either + w[0])
    h, g = (w[0] + w[1]) * shrink, (w[0] + w[2]) * shrink
    not_h, not_g = 1 - h, 1 - g
    ind = (h * g * like[0], h * not_g * like[1], not_h * g * like[2], not_h * not_g * like[3])
    ind_h, ind_g = ind[0] + ind[1], ind[0] + ind[2]
    truth = choice(p, q, after[3])
    same = [
        choice(after[1], after[2], (w[0] + w[3]) * like[3]) == truth,
        choice(h * like[1], g * like[2], after[3]) == truth,
        choice(ind_h, ind_g, ind[3]) == truth,
    ]
    one, two = np.maximum(p, q) > 0.5, np.minimum(p, q) > 0.5
    found = two & (ind_h > ind[2] + ind[3]) & (ind_g > ind[1] + ind[3])
    ones, twos, seconds = (int(np.count_nonzero(mask)) for mask in (one, two, found))
    plain = [int(np.count_nonzero(mask)) for mask in same]
    half = [int(np.count_nonzero(mask & one)) for mask in same]
    return [*plain, *half, half[0], half[1], half[2] + seconds, len(p), ones, ones + twos]


def numpy_study() -> list[list[float]]:
    # Freeing one large array makes the C library keep its memory, which saves NumPy two thirds.
    np.ones(2_000_000)
    generator = np.random.default_rng(1)
    rows = []
    for tenths in range(-9, 10):
        blocks = (generator.random((6, BLOCK)) for _ in range(MODELS // BLOCK))
        counts = np.sum([count_block(tenths / 10, draws) for draws in blocks], axis=0)
        rows.append([100 * float(counts[i] / counts[9 + i // 3]) for i in range(9)])
    return rows


def run(setting: Setting) -> Iterator[Row]:
    ours = time_process([setting.command, "study", "--json", "--threads", "1"], setting.patience)
    seconds, expected = time_call(numpy_study)
    agree = ours is not None and all(
        abs(row[column] - value) < 0.4
        for row, values in zip(json.loads(ours.output)["rows"], expected, strict=True)
        for column, value in zip(COLUMNS, values, strict=True)
    )
    yield Row(
        "the simulation",
        "19 degrees, 10^6 models each",
        ours.seconds if ours else None,
        "NumPy",
        seconds,
        agree,
    )
