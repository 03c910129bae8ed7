"""The examples of the released commit, as the yardstick of speed."""

import os
import subprocess
import sys
from pathlib import Path

from process import ProgramError
from workloads import BUILD, SOURCE

COMMIT = "ece6abc"
FOLDER = BUILD / "release"


def _call(*command: str | Path) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
        raise ProgramError(f"the release could not be built: {command[0]} failed")


def source() -> Path:
    if not (FOLDER / "CMakeLists.txt").exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        _call("git", "-C", SOURCE.parent, "archive", "--output", FOLDER / "source.tar", COMMIT)
        _call("tar", "-xf", FOLDER / "source.tar", "-C", FOLDER)
    return FOLDER


def example(name: str) -> Path:
    """Builds it if need be."""
    program = FOLDER / "build" / "examples" / name
    if not program.exists():
        _call("cmake", "-G", "Ninja", "-S", source(), "-B", FOLDER / "build")
        _call("cmake", "--build", FOLDER / "build", "--target", name, "--parallel", str(os.cpu_count()))
    return program
