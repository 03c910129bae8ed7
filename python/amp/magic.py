"""The cell magic %%amp."""

import shlex
from typing import Any

from .model import compile


def load_ipython_extension(shell: Any) -> None:
    def amp(line: str, cell: str) -> None:
        """%%amp [NAME] [FLAG]...: compiles the cell's C++ as the model NAME, by default `model`."""
        words = shlex.split(line)
        name = words.pop(0) if words and not words[0].startswith("-") else "model"
        if not name.isidentifier():
            raise ValueError(f"{name!r} cannot be the name of a variable")
        shell.user_ns[name] = compile("\n" + cell, flags=words)  # the first line is the magic's

    shell.register_magic_function(amp, "cell")
