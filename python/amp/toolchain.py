"""The compiler, with the commands by which this package itself was built."""

import functools
import json
import os
import platform
import re
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from . import _core, cache
from .errors import CompileError

TOOLKIT = Path(__file__).resolve().parent / "toolkit"

PRELUDE = f"""#include <amp/columns.hpp>
#include <amp/yields.hpp>
static_assert(amp::pack::size == {_core.vector_width},
              "amp: the package was built for another vector width; leave -march out, or install it again here");
"""


def offer_helpers() -> None:
    """Tells the models where the readers of ROOT and Parquet files are, and the OpenCL back end."""
    helpers = {
        "AMP_ROOT_PROGRAM": "amp-root",
        "AMP_PARQUET_PROGRAM": "amp-parquet",
        "AMP_OPENCL_LIBRARY": "libamp-opencl.so",
    }
    for variable, name in helpers.items():
        if (TOOLKIT / name).exists():
            os.environ.setdefault(variable, str(TOOLKIT / name))


@functools.cache
def command(step: str) -> tuple[str, ...]:
    """That of "compile" or "link", without its inputs and outputs."""
    words = [
        word.replace("{toolkit}", str(TOOLKIT))
        for word in json.loads((TOOLKIT / f"{step}.json").read_text())["command"]
    ]
    if step == "compile" and platform.machine() == "x86_64":
        # A newer node of a cluster must keep to the vectors of the compiled parts.
        words += {2: ["-mno-avx"], 4: ["-mno-avx512f"]}.get(_core.vector_width, [])
    return tuple(words)


@functools.cache
def identity() -> str:
    """It changes with the package, the compiler and the kind of processor."""
    name = command("compile")[0]
    compiler = shutil.which(name)
    if compiler is None:
        raise CompileError(f"amp was built with {name}, and needs that to compile a model")
    status = Path(compiler).stat()
    with Path("/proc/cpuinfo").open() as lines:
        features = next((line for line in lines if line.startswith(("flags", "Features"))), "")
    link = (TOOLKIT / "link.json").read_text()
    return cache.digest(link, *command("compile"), f"{status.st_size} {status.st_mtime_ns}", features)


def one_line(log: str, name: str) -> str:
    """The first error, with the line of the model that led to it."""
    if re.search(r"undefined (reference to|symbol:) .?main\b", log):
        return f"{name}: there is no main function; a model's file ends in `return run(model, argc, argv);`"
    error = re.search(
        r"^(.*?)(?:error: (?!ld returned|linker command)|(?=undefined reference|cannot find))(.*)", log, re.M
    )
    if error is None:
        return f"{name}: {log.strip().splitlines()[-1] if log.strip() else 'the compiler has ended without a word'}"
    place = re.compile(rf"{re.escape(name)}:\d+")
    # GCC names the model's line before an error in a template, and clang after it.
    lines = place.findall(log, 0, error.end())[-1:] or place.findall(log)[:1] or [name]
    return f"{lines[0]}: {error[2].rpartition('amp: ')[2] if 'amp: ' in error[2] else error[2]}"


def _output_of(process: "subprocess.Popen[str]") -> str:
    """In short waits, since some libraries make a long one deaf to Ctrl-C."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=0.1)[0]


def run(words: Sequence[str | Path], name: str) -> None:
    """Runs the compiler for the model `name`. An interrupt ends the compiler's own children too."""
    with subprocess.Popen(
        words,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"LC_ALL": "C"},
        process_group=0,
    ) as process:
        try:
            log = _output_of(process)
        except BaseException:
            os.killpg(process.pid, signal.SIGTERM)
            raise
    if process.returncode != 0:
        raise CompileError(one_line(log, name), log)


def prelude(flags: Sequence[str]) -> Path:
    """The header that precedes every model. It is precompiled once, for the flags that leave that valid."""
    is_usual = all(flag.startswith(("-I", "-D", "-L", "-l", "-W")) or not flag.startswith("-") for flag in flags)
    folder = cache.entry("headers", identity())
    header = folder / ("prelude.hpp" if is_usual else "plain.hpp")
    precompiled = folder / "prelude.hpp.gch"
    with cache.locked(folder):
        if not header.exists() or header.read_text() != PRELUDE:
            header.write_text(PRELUDE)
        if is_usual and not precompiled.exists():
            run([*command("compile"), "-x", "c++-header", header, "-o", folder / "unfinished"], "amp's headers")
            (folder / "unfinished").replace(precompiled)
    return header
