"""The Lambda_c -> p K pi fit in TensorWaves, with its JAX backend. The model is exactly amp's.

The intensity is a SymPy expression in cached columns, which is the form that `create_cached_function` leaves. The
columns come from NumPy, which spares JAX the compilation of each. They are real, since XLA is faster on those. This
gradient is also faster than that of a matrix product in JAX. SciPy's BFGS is no faster than MIGRAD, and less safe.
"""

from collections.abc import Iterable
from importlib.metadata import version
from itertools import product
from typing import Any

import jax
import numpy as np
import sympy as sp
from iminuit import Minuit
from tensorwaves.estimator import UnbinnedNLL
from tensorwaves.function.sympy import create_parametrized_function
from tensorwaves.optimizer.minuit import Minuit2

import lc_protocol
from lc_model import COUPLINGS, Array, blocks
from lc_protocol import Minimum, Point, folded

POLARISATION = ["Px", "Py", "Pz"]
NAMES = [f"{name}_{part}" for name in list(COUPLINGS)[1:] for part in "xy"] + POLARISATION


def _expression(parameters: list[Any]) -> Any:
    couplings = [(1, 0), *zip(parameters[:-3:2], parameters[1:-3:2], strict=True)]
    px, py, pz = parameters[-3:]

    def amplitude(parent: int, proton: int) -> tuple[Any, Any]:
        real = imaginary = 0
        for index, (x, y) in enumerate(couplings):
            u, v = (sp.Symbol(f"{part}_{index}_{parent}_{proton}", real=True) for part in ("real", "imag"))
            real, imaginary = real + x * u - y * v, imaginary + x * v + y * u
        return real, imaginary

    total = 0
    for proton in range(2):
        (a, b), (c, d) = amplitude(0, proton), amplitude(1, proton)
        total += (1 + pz) / 2 * (a * a + b * b) + (1 - pz) / 2 * (c * c + d * d)
        total += px * (a * c + b * d) + py * (b * c - a * d)
    return total


def _columns(amplitudes: Iterable[Array]) -> dict[str, Any]:
    parts = list(amplitudes)
    return {
        f"{part}_{index}_{parent}_{proton}": jax.device_put(
            np.concatenate([getattr(block[index, parent, proton], part) for block in parts])
        )
        for part, index, parent, proton in product(("real", "imag"), range(len(COUPLINGS)), range(2), range(2))
    }


def _parameters(values: Iterable[float]) -> dict[str, Any]:
    """Sorted, since the optimiser takes the gradient in JAX's order. Of one type, since JAX compiles anew for each."""
    return dict(sorted(zip(NAMES, map(np.float64, values), strict=True)))


def _parameters_at(point: Point) -> dict[str, Any]:
    return _parameters([*point.couplings[1:].view(float), *point.polarisation])


def _tune(minuit: Minuit) -> None:
    minuit.strategy = 0
    minuit.tol = 0.01  # An EDM of 1e-5, as in amp.


class TensorWaves:
    def __init__(self) -> None:
        symbols = sp.symbols(NAMES, real=True)
        self._function = create_parametrized_function(_expression(symbols), dict.fromkeys(symbols, 0.0), "jax")

    def intensity(self, momenta: Array, point: Point) -> Array:
        self._function.update_parameters(_parameters_at(point))
        return np.asarray(self._function(_columns(blocks(momenta))))

    def load(self, data: Array, mc: Array, start: Point) -> None:
        self._start = _parameters_at(start)
        self._nll = UnbinnedNLL(self._function, _columns(blocks(data)), _columns([folded(blocks(mc))]), backend="jax")
        self._nll(self._start)
        self._nll.gradient(self._start)

    def minimise(self) -> Minimum:
        result = Minuit2(use_analytic_gradient=True, minuit_modifier=_tune).optimize(self._nll, self._start)
        values = np.array([result.parameter_values[name] for name in NAMES])
        return Minimum(result.estimator_value, result.function_calls + result.specifics.ngrad, values, values[-3:])

    def gradient(self, parameters: Array) -> Array:
        by_name = self._nll.gradient(_parameters(parameters))
        return np.array([by_name[name] for name in NAMES])


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    lc_protocol.main(TensorWaves, f"{version('tensorwaves')} (JAX {jax.__version__})")
