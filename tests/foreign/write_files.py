"""write_files.py EVENTS.csv EXTENSION...: saves three-body events beside that file, by other libraries' defaults."""

import sys
from pathlib import Path

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import uproot

source = Path(sys.argv[1])
frame = pd.read_csv(source)
columns = {name: frame[name].to_numpy() for name in frame}
momenta = frame.to_numpy()[:, :12].reshape(-1, 3, 4)
weight = columns["weight"]
by_component = {name: momenta[:, :, mu].copy() for mu, name in enumerate(["E", "px", "py", "pz"])}
tracks = ak.zip({name: ak.from_regular(values) for name, values in by_component.items()})
with_text = frame.assign(sample="a", good=True, when=pd.Timestamp(0), run=np.uint64(7))


def in_root(content, as_tree=False):
    def write(path):
        with uproot.recreate(path) as file:
            if as_tree:
                file.mktree("t", content)
            else:
                file["t"] = content

    return write


def records(dtype):
    return np.ascontiguousarray(frame.to_numpy()).view(dtype).reshape(-1)


vector = [(name, "f8") for name in by_component]
writers = {
    "frame.csv": frame.to_csv,
    "frame.csv.gz": frame.to_csv,
    "savetxt.txt.gz": lambda path: np.savetxt(path, frame, header=" ".join(frame)),
    "records.npy": lambda path: np.save(path, frame.to_records()),
    "nested.npy": lambda path: np.save(path, records([("K", vector), ("a", vector), ("b", vector), ("weight", "f8")])),
    "latin1.npy": lambda path: np.save(path, frame.rename(columns=lambda c: c.replace("K_plus", "Kµ")).to_records()),
    "frame.npz": lambda path: np.savez(path, **columns),
    "frame_compressed.npz": lambda path: np.savez_compressed(path, **columns, seed=1),
    "bomb.npz": lambda path: np.savez_compressed(path, np.broadcast_to(momenta[0], (300_000, 3, 4))),
    "momenta.npz": lambda path: np.savez(path, p4=momenta, weight=weight),
    "unnamed.npz": lambda path: np.savez(path, momenta, weight=weight),
    "components.npz": lambda path: np.savez(path, **by_component, weight=weight),
    "frame.parquet": frame.to_parquet,
    "empty.parquet": frame[:0].to_parquet,
    "floats.parquet": frame.astype("float32").to_parquet,
    "text.parquet": with_text.set_index(frame.index * 3 % 7).to_parquet,
    "groups.parquet": lambda path: pq.write_table(pa.table(columns), path, row_group_size=700, compression="zstd"),
    "lists.parquet": lambda path: ak.to_parquet(ak.Array({"track": tracks, "weight": weight}), path),
    "frame.root": in_root(frame),
    "sorted.root": in_root(columns),
    "frame_tree.root": in_root(columns, as_tree=True),
    "floats.root": in_root(frame.astype("float32")),
    "fixed.root": in_root({**by_component, "weight": weight}),
    "lists.root": in_root({"track": tracks, "weight": weight}),
    "lists_tree.root": in_root({"track": tracks, "weight": weight}, as_tree=True),
    "empty.root": lambda path: uproot.recreate(path).close(),
    "empty_table.root": in_root(frame[:0]),
}
for name, write in writers.items():
    if name.rsplit(".", 1)[1] in sys.argv[2:]:
        write(source.with_name(name))
