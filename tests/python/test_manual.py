"""Runs the Python that the README, the docs and the tutorial show."""

import doctest
import re
import shutil
import textwrap
from pathlib import Path

import abduce
import pytest
from helpers import EXAMPLES, ROOT, WITH_PACKAGE, code_blocks, run_script

DASK = ROOT / "docs/dask.md"
PAGES = [
    page
    for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
    if page != DASK and code_blocks(page, "python")
]


@pytest.fixture
def folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.filterwarnings("error::abduce.CaseWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page: Path, folder: Path) -> None:
    names: dict[str, object] = {}
    for block in code_blocks(page, "python"):
        exec(compile(block, page, "exec"), names)


def test_docstrings() -> None:
    for module in (abduce, abduce.builder):
        failed, tried = doctest.testmod(module)
        assert failed == 0 < tried


def test_the_system_packages_shown_are_those_that_run_installs() -> None:
    [needed] = re.findall(r"^build_packages=\((.*?)\)", (ROOT / "run").read_text(), re.M | re.S)
    libraries = {package for package in needed.split() if ":" not in package}
    for page in ("README.md", "docs/python.md"):
        shown = re.findall(r"\S+-dev\b", (ROOT / page).read_text(encoding="utf-8"))
        assert set(shown) == libraries | {"python3-dev"}


def test_the_cpp_shown_is_the_examples() -> None:
    example = (EXAMPLES / "cpp/diagnose.cpp").read_text()
    [shown] = code_blocks(ROOT / "docs/cpp.md", "cpp")
    assert textwrap.indent(shown, "    ") in example


@pytest.mark.packaging
def test_the_dask_recipe_on_two_worker_processes(folder: Path) -> None:
    [recipe] = code_blocks(DASK, "python")
    check = """
        import os, pandas
        workers = set(client.run(os.getpid).values())
        assert len(workers - {os.getpid()}) == 2 and scored.npartitions > 2
        whole = pandas.read_csv("examples/pump-cases.csv", dtype=str, keep_default_na=False)
        expected = model.query_cases(whole)
        found = dd.read_parquet("scored").compute().sort_values("ticket")
        pandas.testing.assert_frame_equal(
            found.reset_index(drop=True), expected, check_dtype=False, rtol=1e-12
        )
        print(len(found))
"""
    assert run_script(recipe + check, folder).split()[-1] == "60"


@pytest.mark.packaging
def test_the_tutorial_notebook(folder: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    import nbclient
    import nbformat

    monkeypatch.setenv("PYTHONPATH", WITH_PACKAGE["PYTHONPATH"])
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # none of the user's kernels or profiles
        monkeypatch.setenv(name, str(folder / name))
    notebook = nbclient.execute(nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("abduce" in page for page in pages) >= 4
    assert not [output for output in outputs if output.get("name") == "stderr"]
