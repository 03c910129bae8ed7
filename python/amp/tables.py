"""The tables that a command has written to memory, as structured arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.void]


def structured(names: list[str], numbers: NDArray[np.float64], labels: list[str]) -> Table:
    """NAME_re and NAME_im become the complex NAME. Without labels, which are the field "name", it is a view."""
    fields: list[tuple[str, Any]] = []
    for name in names:
        stem = name.removesuffix("_im")
        if stem != name and fields and fields[-1][0] == stem + "_re" and stem not in names:
            fields[-1] = (stem, np.complex128)
        else:
            fields.append((name, np.float64))
    table: Table = numbers.view(fields).reshape(-1) if fields else np.empty(len(labels), [])
    if not labels:
        return table
    text = np.array(labels)
    labelled = np.empty(len(table), [("name", text.dtype), *fields])
    labelled["name"] = text
    for name, _ in fields:
        labelled[name] = table[name]
    return labelled


def tables_in(written: list[tuple[str, list[str], NDArray[np.float64], list[str]]]) -> Any:
    """One table, a dict of those of several parts, or a pair of decays and their tags."""
    tables = {name: structured(*content) for name, *content in written}  # type: ignore[arg-type]
    if "<tags>" in tables:
        return tables["<out>"], tables["<tags>"]
    return (
        tables["<out>"] if "<out>" in tables else {name.removeprefix("<out>-"): each for name, each in tables.items()}
    )
