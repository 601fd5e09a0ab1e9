"""Cuts the three charts out of the page of `abduce study --html`, as files for the docs.

Usage: python docs/figures/study.py PAGE.html
"""

import re
import sys
from pathlib import Path

SERIES = {"MEx1": "#2f6fd0", "MEx2": "#e2701f", "IND": "#1d9e74"}
STYLE = (
    "text{fill:#444;font:12px sans-serif}.ab-grid{stroke:#ddd}"
    ".ab-series path{fill:none;stroke:currentColor;stroke-width:2}"
    ".ab-series circle,.ab-series text{fill:currentColor}"
) + "".join(f".ab-series{i}{{color:{colour}}}" for i, colour in enumerate(SERIES.values()))
LEGEND = "".join(
    f'<g class="ab-series ab-series{i}"><path d="M460 {215 + 18 * i}h24"/>'
    f'<text x="492" y="{219 + 18 * i}">{name}</text></g>'
    for i, name in enumerate(SERIES)
)


def main(page: Path) -> None:
    charts = re.findall(r"<svg( [^>]*)>(.*?)</svg>", page.read_text(), re.DOTALL)
    for name, (attributes, body) in zip(("same", "likely", "found"), charts, strict=True):
        Path(__file__).with_name(f"study-{name}.svg").write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="560"{attributes}>'
            f'<style>{STYLE}</style><rect width="100%" height="100%" fill="#fff"/>\n'
            f"{body}{LEGEND}</svg>\n"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
