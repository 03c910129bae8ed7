"""What the Python peers share: the command line, the starts, the timing and the JSON that they print.

The parameters are the magnitude and the phase of each free term and then, if shapes float, each mass and width.
The caller pins the process to one CPU.
"""

import argparse
import json
import resource
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from iminuit import Minuit

from ds_model import COUPLINGS, FLOATING_SHAPES, RESONANCES, Reals

FREE_COUPLINGS = 2 * (len(COUPLINGS) - 1)
T = TypeVar("T")


class Minimum(NamedTuple):
    nll: float
    evaluations: int
    converged: bool


class Likelihood(Protocol):
    """NLL = -sum over data of ln(|M|^2 / mean over Monte Carlo of |M|^2)."""

    def value(self, parameters: Reals) -> float: ...

    def gradient(self, parameters: Reals) -> Reals: ...

    def fit(self, start: Reals) -> Minimum:
        """Minimises, and computes the errors."""


def truth_of(shapes: bool) -> Reals:
    poles = [(RESONANCES[name].mass, RESONANCES[name].width) for name in FLOATING_SHAPES if shapes]
    return np.ravel([*list(COUPLINGS.values())[1:], *poles])


def start_near(truth: Reals, index: int) -> Reals:
    """The same starts as in the benchmarks of amp and of Laura++."""
    spread = np.empty_like(truth)
    spread[:FREE_COUPLINGS:2] = 0.2 * truth[:FREE_COUPLINGS:2]
    spread[1:FREE_COUPLINGS:2] = 0.3
    widths = truth[FREE_COUPLINGS + 1 :: 2]
    spread[FREE_COUPLINGS::2] = 0.05 * widths
    spread[FREE_COUPLINGS + 1 :: 2] = 0.1 * widths
    return np.asarray(truth + spread * np.sin(1.7 * np.arange(1, len(truth) + 1) + 2.3 * index))


def descend(likelihood: Likelihood, start: Reals, couplings: int = FREE_COUPLINGS) -> Minuit:
    """MIGRAD at strategy 0 with the analytic gradient. The first `couplings` parameters are magnitudes and phases."""
    steps = np.full_like(start, 0.05)
    steps[:couplings:2] *= np.abs(start[:couplings:2])
    steps[couplings:] = 0.001
    minuit = Minuit(likelihood.value, start, grad=likelihood.gradient)
    minuit.errordef = Minuit.LIKELIHOOD
    minuit.errors = steps
    minuit.strategy = 0
    return minuit.migrad()


def fit_with_minuit(likelihood: Likelihood, start: Reals) -> Minimum:
    minuit = descend(likelihood, start).hesse()
    return Minimum(minuit.fval, minuit.nfcn + minuit.ngrad, minuit.valid and minuit.accurate)


def _timed(work: Callable[[], T]) -> tuple[float, T]:
    began = perf_counter()
    result = work()
    return perf_counter() - began, result


def _read_momenta(path: str) -> Reals:
    return np.ascontiguousarray(np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(12)).T)


def main(set_up: Callable[[Reals, Reals, bool], Likelihood], version: str) -> None:
    """`set_up` takes the momenta of the data and of the Monte Carlo events, and whether shapes float."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", required=True, help="a CSV file of ds_to_kpipi generate")
    parser.add_argument("--mc", required=True, help="the same, with --flat")
    parser.add_argument("--shapes", action="store_true", help="float three masses and widths too")
    parser.add_argument("--fits", type=int, default=1, help="the number of starts")
    options = parser.parse_args()
    data, mc, truth = _read_momenta(options.data), _read_momenta(options.mc), truth_of(options.shapes)

    def ready_likelihood() -> Likelihood:
        likelihood = set_up(data, mc, options.shapes)
        likelihood.value(truth)  # The first calls compile.
        likelihood.gradient(truth)
        return likelihood

    setup_seconds, likelihood = _timed(ready_likelihood)
    starts = [start_near(truth, index) for index in range(max(options.fits, 5))]
    gradients = [_timed(partial(likelihood.gradient, start))[0] for start in starts]
    seconds, minima = zip(*(_timed(partial(likelihood.fit, start)) for start in starts[: options.fits]), strict=True)
    result = {
        "version": version,
        "same_model": True,
        "setup_seconds": setup_seconds,
        "fit_seconds": median(seconds),
        "gradient_seconds": median(gradients),
        "nll_at_truth": likelihood.value(truth),
        "nll_minimum": min(minimum.nll for minimum in minima),
        "evaluations": median(minimum.evaluations for minimum in minima),
        "converged": all(minimum.converged for minimum in minima),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6,
    }
    print(json.dumps(result))
