"""`write EVENTS.npy FILE` saves events with the usual library's default call. `read FILE` prints its seconds."""

import sys
from collections.abc import Callable
from functools import partial
from time import perf_counter

import numpy as np


def write(source: str, path: str) -> None:
    import pyarrow.csv
    import pyarrow.parquet
    import uproot

    events = np.load(source)
    columns = {name: events[name].copy() for name in events.dtype.names}
    if path.endswith(".root"):
        # Each call writes one basket or page for a column, which a reader must hold whole.
        parts = [{name: c[k : k + 10**6] for name, c in columns.items()} for k in range(0, len(events), 10**6)]
        with uproot.recreate(path) as file:
            table = (file.mktree if path.endswith("tree.root") else file.mkrntuple)("events", parts[0])
            for part in parts[1:]:
                table.extend(part)
    elif path.endswith(".npz"):
        np.savez(path, **columns)
    elif path.endswith(".parquet"):
        pyarrow.parquet.write_table(pyarrow.table(columns), path)
    else:
        with pyarrow.output_stream(path) as stream:
            pyarrow.csv.write_csv(pyarrow.table(columns), stream)


def reader_of(path: str) -> Callable[[], object]:
    if path.endswith(".npz"):
        return lambda: dict(np.load(path))
    if path.endswith(".root"):
        import awkward  # noqa: F401 (uproot would import it within the call)
        import uproot

        return lambda: uproot.open(path)["events"].arrays()
    import pyarrow.csv
    import pyarrow.dataset
    import pyarrow.parquet

    return partial(pyarrow.parquet.read_table if path.endswith(".parquet") else pyarrow.csv.read_csv, path)


if sys.argv[1] == "write":
    write(*sys.argv[2:])
else:
    read = reader_of(sys.argv[2])
    began = perf_counter()
    read()
    print(perf_counter() - began)
