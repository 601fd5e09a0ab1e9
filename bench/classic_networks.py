"""The ten classic networks that the network jobs run on, each with one diagnostic case."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

from harness import Setting

NAMES = [
    "alarm",
    "hepar2",
    "andes",
    "pathfinder",
    "pigs",
    "munin",
    "barley",
    "diabetes",
    "link",
    "munin1",
]


@dataclass(frozen=True)
class Case:
    name: str
    path: Path
    """An unpacked BIF file, since pyAgrum reads no gzip."""
    evidence: dict[str, str]
    hypotheses: list[str]
    targets: list[str]


def classic_cases(setting: Setting) -> list[Case]:
    """The second case of each network in `networks/cases.jsonl`."""
    folder = setting.data / "networks"
    lines = (folder / "cases.jsonl").read_text().splitlines()
    known = {case["id"]: case for case in map(json.loads, lines)}
    cases = []
    for name in NAMES:
        case = known[f"{name}-2"]
        source, path = folder / case["model"], setting.scratch / f"{name}.bif"
        packed = source.read_bytes()
        path.write_bytes(gzip.decompress(packed) if source.suffix == ".gz" else packed)
        cases.append(Case(name, path, case["evidence"], case["hypotheses"], case["map"]["targets"]))
    return cases
