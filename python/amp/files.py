"""Whether files that were read are still what they were."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from .errors import InputError


def _state_of(path: Path) -> tuple[int, int, int] | None:
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class FileStates:
    def __init__(self, names: Iterable[str]) -> None:
        self._folder = Path.cwd()
        self._states = {name: _state_of(Path(name)) for name in names}

    def require_same(self) -> None:
        """As their names would open them now."""
        for name, state in self._states.items():
            if _state_of(self._folder / name) != state:
                raise InputError(f"{name} has changed since it was first read")
            if _state_of(Path(name)) != state:
                raise InputError(f"{name} was read in the folder {self._folder}; go back to that")

    def checksums(self) -> dict[str, str]:
        """Of what was read."""
        sums = {}
        for name, state in self._states.items():
            if _state_of(self._folder / name) != state:
                raise InputError(f"{name} has changed since it was first read")
            if state is not None:
                with (self._folder / name).open("rb") as file:
                    sums[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return sums
