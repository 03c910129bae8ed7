"""The Ds -> K+ pi+ pi- fit in JAX and iminuit, tuned by hand. The model is exactly amp's.

Complex numbers are held as real and imaginary parts, on which XLA is faster. It is fastest at a value if the sum over
the terms is written out, and at a gradient if that sum is a matrix product, so the two are traced apart.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from math import gcd
from typing import Any, NamedTuple, TypeAlias

import jax
import jax.numpy as jnp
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
from protocol import FREE_COUPLINGS, Minimum

# Events a block: what XLA and NumPy hold in between then stays in the processor's cache.
BLOCK = 10_000
VALUE_BLOCK = 4_000

Dot: TypeAlias = Callable[[Number, Number], Number]

FIXED_SHAPES = tuple(name for name in COUPLINGS if name not in FLOATING_SHAPES)


def blocks_of(momenta: Reals) -> Iterator[dict[str, Pair]]:
    for first in range(0, momenta.shape[1], BLOCK):
        yield pairs_of(momenta[:, first : first + BLOCK])


def couplings_of(polar: Number) -> tuple[Number, Number]:
    """From the magnitude and the phase of each term but the first."""
    magnitudes = jnp.append(1.0, polar[::2])
    phases = jnp.append(0.0, polar[1::2])
    return magnitudes * jnp.cos(phases), magnitudes * jnp.sin(phases)


def weights_of(x: Number, y: Number) -> tuple[Number, Number]:
    """For couplings x + i y, the weights of the rows of `rows_of` in Re M and in Im M."""
    return jnp.append(x, -y), jnp.append(y, x)


def rows_of(names: Iterable[str], pairs: dict[str, Pair]) -> Reals:
    """The terms' real parts, and then their imaginary parts."""
    terms = np.stack([nominal_term(name, pairs) for name in names])
    return np.concatenate([terms.real, terms.imag])


def written_out_dot(weights: Number, rows: Number) -> Number:
    return sum(weight * row for weight, row in zip(weights, rows, strict=True))


def sum_of_logs(values: Number) -> Number:
    """One logarithm for four values."""
    return jnp.log(reduce(jnp.multiply, values.reshape(gcd(4, values.size), -1))).sum()


class FixedShapes:
    """The data's terms are cached, and the Monte Carlo sample is reduced to the matrix of their mean products."""

    def __init__(self, data: Reals, products: Reals) -> None:
        """`data` has the rows of `rows_of`, and `products` are the means of theirs."""

        def nll(parameters: Number, terms: Number, for_gradient: bool) -> Number:
            weights = weights_of(*couplings_of(parameters))
            mean = sum(part @ products @ part for part in weights)
            dot = jnp.matmul if for_gradient else written_out_dot
            intensity = sum(dot(part, terms) ** 2 for part in weights)
            logs = jnp.log(intensity).sum() if for_gradient else sum_of_logs(intensity)
            return data.shape[1] * jnp.log(mean) - logs

        self._terms = jnp.asarray(data)
        self._value = jax.jit(partial(nll, for_gradient=False))
        self._gradient = jax.jit(jax.grad(partial(nll, for_gradient=True)))

    def value(self, parameters: Reals) -> float:
        return float(self._value(parameters, self._terms))

    def gradient(self, parameters: Reals) -> Reals:
        return np.asarray(self._gradient(parameters, self._terms))

    def fit(self, start: Reals) -> Minimum:
        return protocol.fit_with_minuit(self, start)


class Columns(NamedTuple):
    """What no parameter changes. The events run along the last axis."""

    pairs: dict[str, Any]
    fixed_terms: Number


class Scalars(NamedTuple):
    """What no event changes. It is computed ahead of the loop, since XLA would repeat it for each event."""

    fixed_weights: tuple[Number, Number]
    floating: dict[str, tuple[Number, Number, Any]]  # The coupling's parts, times the numerator, and the pole.


def columns_of(momenta: Reals) -> Columns:
    blocks = [Columns(pairs, rows_of(FIXED_SHAPES, pairs)) for pairs in blocks_of(momenta)]
    return Columns(*jax.tree.map(lambda *parts: np.concatenate(parts, axis=-1), *blocks))


def in_blocks(columns: Any, size: int) -> Any:
    """Adds a first axis, of blocks. Raises ValueError unless `size` divides the number of events."""
    return jax.tree.map(lambda a: jax.device_put(np.moveaxis(a.reshape(*a.shape[:-1], -1, size), -2, 0)), columns)


def scalars_of(parameters: Number) -> Scalars:
    x, y = couplings_of(parameters[:FREE_COUPLINGS])
    floating = {}
    for name, (mass, width) in zip(FLOATING_SHAPES, parameters[FREE_COUPLINGS:].reshape(-1, 2), strict=True):
        pole, term = pole_of(RESONANCES[name], mass, width, jnp.sqrt, jnp.log), list(COUPLINGS).index(name)
        floating[name] = (pole.numerator * x[term], pole.numerator * y[term], pole)
    fixed = np.flatnonzero([name in FIXED_SHAPES for name in COUPLINGS])
    return Scalars(weights_of(x[fixed], y[fixed]), floating)


def intensity_of(scalars: Scalars, block: Columns, dot: Dot) -> Number:
    real, imaginary = (dot(weights, block.fixed_terms) for weights in scalars.fixed_weights)
    for name, (a, b, pole) in scalars.floating.items():
        factor, x, y = fraction_of(RESONANCES[name], pole, block.pairs[RESONANCES[name].pair])
        scale = factor / (x * x + y * y)
        u, v = scale * x, scale * y
        real, imaginary = real + a * u - b * v, imaginary + a * v + b * u
    return real * real + imaginary * imaginary


def over_blocks(function: Callable[[Any, Any], Any], scalars: Any, blocks: Any, zero: Any) -> Any:
    def add(total: Any, block: Columns) -> tuple[Any, None]:
        return jax.tree.map(jnp.add, total, function(scalars, block)), None

    return jax.lax.scan(add, zero, blocks)[0]


class FloatingShapes:
    """Scans both samples in blocks, and differentiates inside the scan, so that no tape of the events is kept."""

    def __init__(
        self,
        samples: Sequence[Columns],
        scalars_of: Callable[[Number], Scalars],
        intensity_of: Callable[[Scalars, Columns, Dot], Number],
    ) -> None:
        """The samples are the data and the Monte Carlo."""
        data_size, mc_size = (sample.fixed_terms.shape[1] for sample in samples)

        def value(parameters: Number, data: Columns, mc: Columns) -> Number:
            weights, floating = scalars_of(parameters)
            # The weights are taken apart, and the barrier keeps XLA from moving any of this back into the loop.
            scalars = jax.lax.optimization_barrier(Scalars((tuple(weights[0]), tuple(weights[1])), floating))
            norm = over_blocks(lambda s, block: intensity_of(s, block, written_out_dot).sum(), scalars, mc, 0.0)
            logs = over_blocks(lambda s, b: sum_of_logs(intensity_of(s, b, written_out_dot)), scalars, data, 0.0)
            return data_size * jnp.log(norm / mc_size) - logs

        def intensity_sum(scalars: Scalars, block: Columns) -> Number:
            return intensity_of(scalars, block, jnp.matmul).sum()

        def log_sum(scalars: Scalars, block: Columns) -> Number:
            return jnp.log(intensity_of(scalars, block, jnp.matmul)).sum()

        def gradient(parameters: Number, data: Columns, mc: Columns) -> Number:
            scalars, pull_back = jax.vjp(scalars_of, parameters)
            zero = jax.tree.map(jnp.zeros_like, scalars)
            norm, of_norm = over_blocks(jax.value_and_grad(intensity_sum), scalars, mc, (0.0, zero))
            of_data = over_blocks(jax.grad(log_sum), scalars, data, zero)
            return pull_back(jax.tree.map(lambda n, d: data_size * n / norm - d, of_norm, of_data))[0]

        # A written-out sum is faster on an array for each row than on slices of one matrix.
        self._value_blocks = [in_blocks(Columns(pairs, tuple(rows)), VALUE_BLOCK) for pairs, rows in samples]
        self._gradient_blocks = [in_blocks(sample, BLOCK) for sample in samples]
        self._value, self._gradient = jax.jit(value), jax.jit(gradient)

    def value(self, parameters: Reals) -> float:
        return float(self._value(parameters, *self._value_blocks))

    def gradient(self, parameters: Reals) -> Reals:
        return np.asarray(self._gradient(parameters, *self._gradient_blocks))

    def fit(self, start: Reals) -> Minimum:
        return protocol.fit_with_minuit(self, start)


def set_up(data: Reals, mc: Reals, shapes: bool) -> protocol.Likelihood:
    if shapes:
        return FloatingShapes([columns_of(data), columns_of(mc)], scalars_of, intensity_of)
    terms_of = partial(rows_of, COUPLINGS)
    products = sum(terms @ terms.T for terms in map(terms_of, blocks_of(mc))) / mc.shape[1]
    return FixedShapes(np.concatenate([terms_of(pairs) for pairs in blocks_of(data)], axis=1), products)


def configure() -> None:
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)


if __name__ == "__main__":
    configure()
    protocol.main(set_up, jax.__version__)
