"""Writes each string of the C++ tests to a file: they hold every format, and its faults."""

import hashlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

RAW = r'R"(\w*)\((.*?)\)\1"'
PLAIN = r'"((?:[^"\\\n]|\\.)*)"'
SHORTEST = 12


def strings(code: str) -> Iterator[bytes]:
    """The literals of `code`, with neighbours joined as the compiler joins them."""
    for found in re.finditer(rf"{RAW}|(?:{PLAIN}\s*)+|'(?:\\.|.)'", code, re.DOTALL):
        if found[2] is not None:
            yield found[2].encode()
        else:
            joined = "".join(re.findall(PLAIN, found[0])).encode()
            yield joined.decode("unicode_escape").encode("latin-1", "ignore")


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for test in Path("tests").rglob("*.cpp"):
        for text in strings(test.read_text()):
            if len(text) >= SHORTEST:
                (folder / hashlib.sha1(text).hexdigest()).write_bytes(text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
