"""The job of amp's command `fit` in JAX: read the events, make many starts, and find the errors of the lowest.

It takes a JSON file that benchmarks/whole_searches.py writes, and prints its times as JSON.
"""

import json
import sys
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

import jax_kspipi
import jax_peer
import protocol
from ds_model import Reals


def _momenta(path: str) -> Reals:
    table = np.load(path)
    return np.ascontiguousarray((structured_to_unstructured(table) if table.dtype.names else table).T)


def _likelihood(job: dict[str, Any]) -> protocol.Likelihood:
    if "rows" not in job:
        return jax_peer.set_up(_momenta(job["momenta"][0]), _momenta(job["momenta"][1]), bool(job["shapes"]))
    data, mc = (np.load(path) for path in job["rows"])
    if not job["shapes"]:
        return jax_peer.FixedShapes(data, mc @ mc.T / mc.shape[1])
    return jax_kspipi.set_up(job["terms"], [data, mc], list(map(_momenta, job["momenta"])), np.array(job["shapes"]))


def _start(job: dict[str, Any], index: int) -> Reals:
    """The model itself, or random couplings of its sizes, which spares the peer a search for those."""
    start = np.array([*job["couplings"], *job["shapes"]])
    if index > 0:
        random, count = np.random.default_rng(index), len(job["couplings"])
        start[:count:2] *= random.uniform(0.5, 1.5, count // 2)
        start[1:count:2] = random.uniform(0, 2 * np.pi, count // 2)
    return start


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    jax_peer.configure()
    likelihood = _likelihood(job)
    ends = [protocol.descend(likelihood, _start(job, 0), len(job["couplings"]))]
    before = process_time()
    ends += [protocol.descend(likelihood, _start(job, k), len(job["couplings"])) for k in range(1, job["starts"])]
    of_random_starts = process_time() - before
    best = min(ends, key=lambda end: end.fval if np.isfinite(end.fval) else np.inf).hesse()
    print(json.dumps({"nll": best.fval, "random_start_seconds": of_random_starts / (job["starts"] - 1)}))


if __name__ == "__main__":
    main()
