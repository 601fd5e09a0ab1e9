"""Fails if a source file includes a header of a folder that CMakeLists.txt does not let it use."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def allowed_folders() -> dict[str, set[str]]:
    allowed: dict[str, set[str]] = {}
    layers = re.findall(r"abduce_layer\((\w+)([^)]*)\)", (ROOT / "CMakeLists.txt").read_text())
    for name, arguments in layers:
        uses = arguments.split("LIBRARIES")[0].split()[1:]
        allowed[name] = {"abduce", name}.union(*(allowed[used] for used in uses))
    allowed["python"] = allowed["cli"] | {"python"}
    return allowed


def faults(folder: Path, allowed: set[str]) -> Iterator[str]:
    for path in sorted(folder.rglob("*.[ch]pp")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            included = re.match(r'#include "([^/"]+)/', line)
            if included and included[1] not in allowed:
                yield f"{path.relative_to(ROOT)}:{number}: {folder.name} may not use {included[1]}"


def main() -> int:
    found = list(faults(ROOT / "include", {"abduce"}))
    allowed = allowed_folders()
    for folder in sorted(path for path in (ROOT / "src").iterdir() if path.is_dir()):
        found += faults(folder, allowed.get(folder.name, set()))
    print("\n".join(found) or "the folders depend one way")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
