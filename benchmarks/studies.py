"""The toys of docs/validation.md, on the example ds_to_kpipi. It prints their table.

The exit status is 1 if a toy of 20 000 events fails, or their pulls miss a mean of 0 by 0.15 or a width of 1 by 0.1.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

KINDS = {
    "unweighted": [],
    "`Kst892.mass` floating": ["--float", "Kst892.mass"],
    "sideband-subtracted, purity 0.9": ["--purity", "0.9", "--flat-background", "--sideband", "1"],
}


def toys_of(program: Path, events: int, arguments: list[str]) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder) / "toys.json"
        command = [str(program), "toys", "600", "--events", str(events), *arguments, "--out", str(result)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads(result.read_text())["toys"]


def per_cent_beyond_three(row: Any) -> float:
    beyond = [abs(value - row["truth"]) > 3 * error for value, error in zip(row["values"], row["errors"], strict=True)]
    return 100 * sum(beyond) / len(beyond)


def main() -> int:
    holds = True
    print("| events | kind | failed | means | widths | most of a fraction beyond 3 errors |\n|---|---|---|---|---|---|")
    for events in (20_000, 1356):
        for kind, arguments in KINDS.items():
            toys = toys_of(Path(sys.argv[1]), events, arguments)
            rows = [*toys["parameters"].values(), *toys["fractions"].values()]
            means, widths = ([row[key] for row in rows] for key in ("pull_mean", "pull_width"))
            ranges = f"{min(means):+.2f} to {max(means):+.2f} | {min(widths):.2f} to {max(widths):.2f}"
            tail = max(map(per_cent_beyond_three, toys["fractions"].values()))
            print(f"| {events} | {kind} | {toys['failed']} | {ranges} | {tail:.1f} % |")
            if events == 20_000:
                holds &= toys["failed"] == 0 and max(map(abs, means)) <= 0.15
                holds &= all(abs(width - 1) <= 0.1 for width in widths)
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
