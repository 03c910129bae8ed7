"""record_command.py INCLUDE FOLDER COMMAND...: runs a command of the build, and keeps it in FOLDER.

That gives compile.json and link.json. They lack the inputs and outputs, and name amp's own files by where the package
will have them.
"""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

OWN_FILES = ("libamp_entry.a", "libamp_compiled.a", "model.map")


def portable(command: list[str], include: str) -> list[str]:
    kept = []
    words = iter(command)
    for word in words:
        name = Path(word).name
        if word in ("-o", "-c", "-MT", "-MF"):
            next(words)
        elif word == "-I" + include:
            kept.append("-I{toolkit}/include")
        elif name in OWN_FILES:
            kept.append(("-Wl,--version-script=" if name == "model.map" else "") + "{toolkit}/" + name)
        elif word.startswith("-W"):
            if word.startswith(("-Wl,", "-Wno-")) and not word.startswith(("-Wl,--dependency-file", "-Wl,-soname")):
                kept.append(word)
        elif word != "-MD" and not word.endswith((".o", "_EXPORTS")):
            kept.append(word)
    return kept


def main(include: str, folder: str, *command: str) -> int:
    identity = hashlib.sha256()
    if "-c" not in command:
        for file in [*sorted(Path(include).rglob("*.?pp")), *(Path(word) for word in command if word.endswith(".a"))]:
            identity.update(file.read_bytes())
    record = {"command": portable(list(command), include), "build": identity.hexdigest()}
    Path(folder, "compile.json" if "-c" in command else "link.json").write_text(json.dumps(record))
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
