"""The Ds -> K+ pi+ pi- fit in laddu, with amp's model exactly.

laddu has no Gounaris-Sakurai or Bugg lineshape. Terms of fixed shape enter as columns that NumPy fills, and those
whose shape floats as expressions, which laddu differentiates and compiles. iminuit minimises, since it is faster
here than laddu's own L-BFGS-B: a value costs a small part of a gradient.
"""

from importlib.metadata import version

import laddu
import numpy as np

import protocol
from ds_model import (
    COUPLINGS,
    FLOATING_SHAPES,
    RESONANCES,
    Number,
    Pair,
    Reals,
    fraction_of,
    nominal_term,
    pairs_of,
    pole_of,
)
from protocol import Minimum


def dataset_of(momenta: Reals, floating: tuple[str, ...]) -> laddu.Dataset:
    pairs = pairs_of(momenta)
    columns: dict[str, Reals] = {}
    for name in COUPLINGS:
        if name in floating:
            pair = RESONANCES[name].pair
            columns |= {f"{pair}_{key}": value for key, value in pairs[pair]._asdict().items() if value is not None}
        else:
            term = nominal_term(name, pairs)
            columns |= {f"{name}_re": term.real.copy(), f"{name}_im": term.imag.copy()}
    return laddu.Dataset.from_arrays(p4s={}, scalars=columns)


def floating_term(name: str) -> Number:
    resonance = RESONANCES[name]
    mass, width = laddu.parameter(f"{name}.mass"), laddu.parameter(f"{name}.width")
    pole = pole_of(resonance, mass, width, laddu.Expr.sqrt, laddu.Expr.log)
    pair = Pair(*(laddu.scalar(f"{resonance.pair}_{key}") for key in Pair._fields))
    factor, x, y = fraction_of(resonance, pole, pair)
    return pole.numerator * factor / laddu.complex(x, -y)


def model_of(floating: tuple[str, ...]) -> laddu.Model:
    def term(name: str) -> Number:
        if name in floating:
            return floating_term(name)
        return laddu.complex(laddu.scalar(f"{name}_re"), laddu.scalar(f"{name}_im"))

    reference, *others = COUPLINGS
    total = term(reference)
    for name in others:
        coupling = laddu.polar_complex(laddu.parameter(f"{name}.magnitude"), laddu.parameter(f"{name}.phase"))
        total = total + coupling * term(name)
    return laddu.Model(total.norm_sqr())


class Likelihood:
    def __init__(self, data: Reals, mc: Reals, shapes: bool) -> None:
        floating = FLOATING_SHAPES if shapes else ()
        nll = laddu.NLL(model_of(floating), data=dataset_of(data, floating), accepted_mc=dataset_of(mc, floating))
        execution = laddu.Execution("jit", precision="f64", threads=1)
        self._likelihood = laddu.Likelihood([nll], execution=execution)
        names = [f"{name}.{part}" for name in list(COUPLINGS)[1:] for part in ("magnitude", "phase")]
        names += [f"{name}.{part}" for name in floating for part in ("mass", "width")]
        self._to_laddu = np.array([names.index(name) for name in self._likelihood.parameter_names])
        self._from_laddu = np.argsort(self._to_laddu)
        # laddu gives -2 ln L, normalised by the sum over the Monte Carlo events and not by their mean.
        self._offset = float(data.shape[1] * np.log(mc.shape[1]))

    def value(self, parameters: Reals) -> float:
        return float(self._likelihood.value(parameters[self._to_laddu])) / 2 - self._offset

    def gradient(self, parameters: Reals) -> Reals:
        _, gradient = self._likelihood.value_and_gradient(parameters[self._to_laddu])
        return np.asarray(np.take(gradient, self._from_laddu) / 2)

    def fit(self, start: Reals) -> Minimum:
        return protocol.fit_with_minuit(self, start)


if __name__ == "__main__":
    protocol.main(Likelihood, version("laddu"))
