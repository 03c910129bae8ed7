"""What the peers with spin share: the job that benchmarks/spin_fits.py writes, the timing and the JSON that they print.

Neither library can cache the integral of a polarised intensity, so `folded` does it for them.
"""

import json
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from pathlib import Path
from time import process_time
from typing import NamedTuple, Protocol

import numpy as np

from lc_model import COUPLINGS, Array

STEP = 1e-6
MAX_EDM = 5e-3


class Point(NamedTuple):
    couplings: Array
    """Complex, in the order of COUPLINGS."""
    polarisation: Array


class Minimum(NamedTuple):
    nll: float
    evaluations: int
    parameters: Array
    """The peer's own, with those of the polarisation last."""
    polarisation: Array


class Peer(Protocol):
    def intensity(self, momenta: Array, point: Point) -> Array: ...

    def load(self, data: Array, mc: Array, start: Point) -> None:
        """Caches what no parameter changes, and compiles."""

    def minimise(self) -> Minimum: ...

    def gradient(self, parameters: Array) -> Array: ...


def folded(blocks: Iterable[Array]) -> Array:
    """26 made-up events with the mean intensity of all those in `blocks`, whatever the couplings and the polarisation.

    Each array is [coupling, parent's spin, proton's spin, event]. The mean is a Hermitian form in the first two
    indices, and its 52 eigenvectors make two states of the proton for each of the 26 events.
    """
    size = 2 * len(COUPLINGS)
    products, events = np.zeros((size, size), complex), 0
    for block in blocks:
        rows = block.reshape(size, -1)
        products += rows @ rows.conj().T
        events += block.shape[-1]
    values, vectors = np.linalg.eigh(products * (len(COUPLINGS) / events))
    return np.asarray(vectors * np.sqrt(values.clip(0))).reshape(len(COUPLINGS), 2, 2, -1)


def _errors(peer: Peer, parameters: Array) -> tuple[Array, bool]:
    """Also whether this is a minimum. Differences of the gradient take the fewest passes over the events."""
    gradient = peer.gradient(parameters)
    shifted = np.array([peer.gradient(parameters + step) for step in STEP * np.eye(len(parameters))])
    hessian = (shifted - gradient) / STEP
    covariance = np.linalg.inv((hessian + hessian.T) / 2)
    converged = np.linalg.eigvalsh(covariance).min() > 0 and gradient @ covariance @ gradient / 2 < MAX_EDM
    return np.sqrt(covariance.diagonal()), bool(converged)


def _point(values: dict[str, float]) -> Point:
    couplings = [values[f"{name}.magnitude"] * np.exp(1j * values[f"{name}.phase"]) for name in COUPLINGS]
    return Point(np.array(couplings), np.array([values[f"polarisation.{axis}"] for axis in "xyz"]))


def _momenta(path: str) -> Array:
    return np.asarray(np.load(path).view(float).reshape(-1, 12).T)


def main(make: Callable[[], Peer], version: str, check_on_axis: bool = True) -> None:
    """The times are CPU times. They leave out the imports, and the check against the reference points."""
    job = json.loads(Path(sys.argv[1]).read_text())
    with redirect_stdout(sys.stderr):
        points = np.genfromtxt(job["points"], delimiter=",", skip_header=1).T
        if not check_on_axis:
            points = points[:, points[1:3].any(axis=0)]
        began = process_time()
        peer = make()
        model_seconds = process_time() - began
        deviation = np.abs(peer.intensity(points[:12], _point(job["truth"])) / points[-1] - 1).max()
        began = process_time()
        peer.load(_momenta(job["data"]), _momenta(job["mc"]), _point(job["start"]))
        loaded = process_time()
        minimum = peer.minimise()
        minimised = process_time()
        errors, converged = _errors(peer, minimum.parameters)
    result = {
        "nll": minimum.nll,
        "evaluations": minimum.evaluations,
        "version": version,
        "deviation": deviation,
        "setup_seconds": model_seconds + loaded - began,
        "minimum_seconds": minimised - loaded,
        "errors_seconds": process_time() - minimised,
        "converged": converged,
        "polarisation": minimum.polarisation.tolist(),
        "polarisation_errors": errors[-3:].tolist(),
    }
    print(json.dumps(result))
