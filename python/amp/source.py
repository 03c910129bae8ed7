"""From a model's source to a library in the cache."""

import codecs
import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from . import cache, toolchain


@dataclass(frozen=True)
class Source:
    code: bytes
    name: str
    """For messages, and __FILE__."""
    folder: Path
    """Where its own headers are."""
    flags: tuple[str, ...]

    def library(self, earlier: str | None = None) -> Path:
        """It is compiled unless the cache has one of the same code, headers, flags and toolchain, or of this name."""
        is_placed = self.flags or re.search(rb"#\s*include\s*[^<\s]|__FILE__|__has_include", self.code)
        place = (self.name, str(self.folder), str(Path.cwd()) if self.flags else "") if is_placed else ()
        entry = cache.entry("model", cache.digest(toolchain.identity(), self.code, *place, *self.flags))
        if earlier and (entry / earlier).exists():
            return entry / earlier
        if library := _found_in(entry):
            return library
        with cache.locked(entry):
            while not (library := _found_in(entry)):
                with tempfile.TemporaryDirectory(dir=entry) as scratch:
                    self._build(Path(scratch), entry)
        cache.prune()
        return library

    def _build(self, scratch: Path, entry: Path) -> None:
        """Leaves nothing if a header was saved meanwhile."""
        prelude = toolchain.prelude(self.flags)
        copy, compiled, rule, linked = (scratch / name for name in ("amp_model.cpp", "model.o", "model.d", "model.so"))
        quoted = "".join(f"\\{byte:03o}" for byte in os.fsencode(self.name))
        copy.write_bytes(f'#line 1 "{quoted}"\n'.encode() + self.code.removeprefix(codecs.BOM_UTF8))
        options: list[str | Path] = ["-include", prelude, "-iquote", self.folder, "-MD", "-MT", "model", "-MF", rule]
        toolchain.run([*toolchain.command("compile"), *self.flags, *options, "-c", copy, "-o", compiled], self.name)
        linker, *libraries = toolchain.command("link")
        toolchain.run([linker, compiled, *self.flags, *libraries, "-o", linked], self.name)

        own = (cache.folder(), toolchain.TOOLKIT)
        inputs = [*_prerequisites(rule), *(Path(flag) for flag in self.flags if os.path.isfile(flag))]  # noqa: PTH113
        headers = sorted({path.absolute() for path in inputs if not any(map(path.is_relative_to, own))})
        library = _library_for(entry, headers)
        if all(not copy.stat().st_ctime < path.stat().st_ctime <= linked.stat().st_ctime for path in headers):
            linked.replace(library)
            (scratch / "headers.json").write_text(json.dumps([str(path) for path in headers]))
            (scratch / "headers.json").replace(entry / "headers.json")


def _prerequisites(rule: Path) -> list[Path]:
    """Those of a rule for make."""
    words = re.findall(r"(?:\\[ #]|\S)+", os.fsdecode(rule.read_bytes()).replace("\\\n", " "))
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words[1:]]


def _library_for(entry: Path, headers: list[Path]) -> Path:
    return entry / f"{cache.digest(*(path.read_bytes() for path in headers))}.so"


def _found_in(entry: Path) -> Path | None:
    try:
        library = _library_for(entry, [Path(name) for name in json.loads((entry / "headers.json").read_text())])
    except FileNotFoundError:
        return None
    return library if library.exists() else None
