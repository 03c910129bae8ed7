"""D0 -> K_S pi+ pi- in JAX, with the K*(892) and LASS floating in both charges. Units are GeV.

Every term comes from amp at its nominal shape. The real factor of a floating term is that over its nominal lineshape,
so a barrier's value on the pole goes into the coupling, which leaves the minimum's NLL as it is.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from ds_model import Number, Reals, momentum_squared
from jax_peer import Columns, Dot, FloatingShapes, Scalars, couplings_of, weights_of

KAON, PION, RADIUS = 0.497614, 0.13957, 1.5
PION_OF = {"Kst892_m": 2, "Kpi_S_m": 2, "Kst892_p": 1, "Kpi_S_p": 1}
"""The floating terms, and the place in the event of the pion that each pairs with the kaon."""


class Pair(NamedTuple):
    s: Number
    q: Number
    width: Number  # q / m, or for the K* q^3 / (m (1 + R^2 q^2))
    factor: Number


def _times(a: Sequence[Number], b: Sequence[Number]) -> tuple[Number, Number]:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


def _poles(shapes: Number) -> dict[str, tuple[Number, ...]]:
    """`shapes` are the K*'s mass and width, and LASS's mass, width, F, phi_F, phi_R, a and r."""
    mass, width, s_mass, s_width, size, phi_f, phi_r, a, r = shapes
    q2, s_q2 = (momentum_squared(m * m, KAON, PION) for m in (mass, s_mass))
    turn = phi_r + 2 * phi_f
    lass = s_mass**2, s_mass**2 * s_width / jnp.sqrt(s_q2), a, a * r / 2
    return {
        "Kst892": (mass**2, mass**2 * width * (1 + RADIUS**2 * q2) / (q2 * jnp.sqrt(q2))),
        "Kpi_S": (*lass, size, jnp.cos(phi_f), jnp.sin(phi_f), jnp.cos(turn), jnp.sin(turn)),
    }


def _lineshape(name: str, pole: tuple[Number, ...], pair: Pair) -> tuple[Number, Number]:
    """LASS is without its factor m / q. Each phase is the argument of a complex number, which needs no arctangent."""
    x, y = pole[0] - pair.s, pole[1] * pair.width
    inverse = 1 / (x * x + y * y)
    if name.startswith("Kst892"):
        return x * inverse, y * inverse
    a, half_ar, size, cos, sin, *turn = pole[2:]
    z = 1 + half_ar * pair.q * pair.q, a * pair.q
    scale = 1 / (z[0] * z[0] + z[1] * z[1])
    u, v = _times(z, (cos, sin))
    resonant = _times(_times((x * y * inverse, y * y * inverse), turn), _times(z, z))
    return scale * (size * u * v + resonant[0]), scale * (size * v * v + resonant[1])


def _columns(names: Sequence[str], rows: Reals, momenta: Reals, shapes: Reals) -> Columns:
    pairs = {}
    for name, pion in PION_OF.items():
        total = momenta[:4] + momenta[4 * pion : 4 * pion + 4]
        s = total[0] ** 2 - (total[1:] ** 2).sum(axis=0)
        q = np.sqrt(momentum_squared(s, KAON, PION))
        width = q / np.sqrt(s) * (q * q / (1 + (RADIUS * q) ** 2) if name.startswith("Kst892") else 1)
        x, y = _lineshape(name, _poles(shapes)[name[:-2]], Pair(s, q, width, 1))
        k = names.index(name)
        pairs[name] = Pair(s, q, width, np.asarray((rows[k] * x + rows[len(names) + k] * y) / (x * x + y * y)))
    return Columns(pairs, rows[np.tile([name not in PION_OF for name in names], 2)])


def _scalars(names: Sequence[str], parameters: Number) -> Scalars:
    couplings = 2 * (len(names) - 1)
    x, y = couplings_of(parameters[:couplings])
    poles = _poles(parameters[couplings:])
    fixed = np.flatnonzero([name not in PION_OF for name in names])
    floating = {name: (x[names.index(name)], y[names.index(name)], poles[name[:-2]]) for name in PION_OF}
    return Scalars(weights_of(x[fixed], y[fixed]), floating)


def _intensity(scalars: Scalars, block: Columns, dot: Dot) -> Number:
    real, imaginary = (dot(weights, block.fixed_terms) for weights in scalars.fixed_weights)
    for name, (a, b, pole) in scalars.floating.items():
        pair = block.pairs[name]
        u, v = _times((a, b), _lineshape(name, pole, pair))
        real, imaginary = real + pair.factor * u, imaginary + pair.factor * v
    return real * real + imaginary * imaginary


def set_up(names: Sequence[str], rows: Sequence[Reals], momenta: Sequence[Reals], shapes: Reals) -> FloatingShapes:
    """`rows` and `momenta` are those of the data and of the Monte Carlo, and `shapes` the nominal values."""
    samples = [_columns(names, *sample, shapes) for sample in zip(rows, momenta, strict=True)]
    return FloatingShapes(samples, partial(_scalars, names), _intensity)
