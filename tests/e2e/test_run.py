"""The `run` script, in a small stand-in project whose CMake and package tools only keep a log."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

TOOLS = {
    "cmake": """
        echo "cmake $1" | tee -a "$LOG"
        [ -z "$BROKEN" ] || exit 1
        echo "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" > build/release/CMakeCache.txt
        touch build/release/build.ninja
        printf '#!/bin/sh\\nprintf "<%%s>" "$PWD" "$@"; cat; exit 3' > build/release/abduce
        chmod +x build/release/abduce""",
    "dpkg-query": '[ "$4" = libfmt-dev ] || echo install ok installed',
    "apt-get": 'cat; case "$*" in *install*libfmt-dev) echo "apt-get install" >> "$LOG";; esac',
    "sudo": 'exec "$@"',
}
FIRST_BUILD = ["apt-get install", "cmake --preset", "cmake --build"]


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "a clone"
        for name in ["src", "include", "cmake", "../tools"]:
            (self.root / name).mkdir(parents=True)
        for name in ["CMakeLists.txt", "CMakePresets.json", "src/main.cpp"]:
            (self.root / name).touch()
        shutil.copy(ROOT / "run", self.root)
        for name, script in TOOLS.items():
            (folder / "tools" / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "tools" / name).chmod(0o755)

    def run(self, broken: str = "") -> tuple[subprocess.CompletedProcess[str], list[str]]:
        """Returns what the script did, and which tools it called."""
        log = self.folder / "log"
        log.write_text("")
        path = f"{self.folder / 'tools'}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            [self.root / "run", "a b", ""],
            cwd=self.folder,
            env={"PATH": path, "LOG": str(log), "BROKEN": broken},
            input="typed",
            capture_output=True,
            text=True,
        )
        return done, log.read_text().splitlines()

    def edit(self, name: str) -> None:
        later = (self.root / "build/release/built.stamp").stat().st_mtime + 100
        os.utime(self.root / name, (later, later))


@pytest.fixture
def project(tmp_path: Path) -> Project:
    return Project(tmp_path)


def test_it_installs_and_builds_once_and_passes_everything_on(project: Project) -> None:
    first, tools = project.run()
    assert tools == FIRST_BUILD
    assert "installing libfmt-dev\n" in first.stderr
    second, tools = project.run()
    assert (second.stderr, tools) == ("", [])
    for done in (first, second):
        assert (done.returncode, done.stdout) == (3, f"<{project.folder}><a b><>typed")


def test_a_stale_program_is_never_run(project: Project) -> None:
    project.run()
    project.edit("src/main.cpp")
    failed, _ = project.run(broken="yes")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "cmake --build" in project.run()[1]


def test_a_moved_clone_is_configured_again(project: Project) -> None:
    project.run()
    project.root = project.root.rename(project.folder / "moved")
    project.edit("src")
    assert project.run()[1] == FIRST_BUILD


def test_it_installs_every_package_that_cmake_names() -> None:
    files = [*ROOT.glob("cmake/*.cmake"), ROOT / "tests/CMakeLists.txt"]
    package = re.compile(r"[\w+-]+-dev\b")
    named = set(package.findall("".join(file.read_text() for file in files)))
    assert named
    assert named - set(package.findall((ROOT / "run").read_text())) == set()
