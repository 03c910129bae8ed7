"""The user's folder of compiled models. Processes that want the same entry take turns."""

import fcntl
import hashlib
import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

KEPT_DAYS = {"model": 30, "headers": 1}
"""Precompiled headers take 500 MB, and each installation has its own."""


def digest(*parts: str | bytes) -> str:
    summed = hashlib.sha256()
    for part in parts:
        summed.update(hashlib.sha256(os.fsencode(part)).digest())
    return summed.hexdigest()[:32]


def folder() -> Path:
    """Its libraries are run, so nobody else may be able to write there."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    path = Path(os.environ.get("AMP_CACHE") or caches / "amp").resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.stat()
    if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH):
        raise PermissionError(f"others can write to the cache {path}; set AMP_CACHE to a folder that is yours alone")
    return path


def entry(kind: str, key: str) -> Path:
    """A folder, whose time is that of its last use."""
    path = folder() / f"amp-{kind}-{key}"
    path.mkdir(mode=0o700, exist_ok=True)
    os.utime(path)
    return path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock of an entry ends with its process, however that ends."""
    with (path / "lock").open("w") as file:
        while True:  # in short waits, for Ctrl-C
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(0.05)
        yield


def prune() -> None:
    """Deletes the entries that have long been unused."""
    for kind, days in KEPT_DAYS.items():
        for path in folder().glob(f"amp-{kind}-" + "[0-9a-f]" * 32):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - days * 24 * 3600:
                    shutil.rmtree(path)
