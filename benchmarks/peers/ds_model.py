"""The eight nominal terms of examples/ds_to_kpipi.cpp, for the Python peers. Units are GeV.

Equation numbers are those of BESIII, JHEP 08 (2022) 196. A lineshape whose mass and width can float is split into
columns of the events (`Pair`) and scalars of the resonance (`pole_of`), so that a fit recomputes as little as it can.
"""

from collections.abc import Callable
from math import pi
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Reals: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Number: TypeAlias = Any
"""A float, a NumPy or JAX array, or a laddu expression."""
Function: TypeAlias = Callable[[Number], Number]

KAON, PION, PION0, KAON0, ETA_PRIME = 0.493677, 0.13957039, 0.1349768, 0.497611, 0.95778
RADIUS = 3.0

COUPLINGS = {
    "rho770": (1.0, 0.0),
    "rho1450": (2.6179, 2.74),
    "f0_500": (2.2825, 1.01),
    "f0_980": (0.7550, 5.05),
    "f0_1370": (2.0429, 6.04),
    "Kst892": (0.9323, 3.03),
    "Kst1410": (1.0657, 5.60),
    "K0st1430": (1.5380, 1.90),
}
"""Magnitude and phase. The first term's are fixed."""


class Resonance(NamedTuple):
    mass: float
    width: float
    spin: int
    pair: str
    gounaris_sakurai: bool = False


RESONANCES = {
    "rho770": Resonance(0.77526, 0.1478, 1, "pipi", gounaris_sakurai=True),
    "rho1450": Resonance(1.465, 0.400, 1, "pipi", gounaris_sakurai=True),
    "f0_1370": Resonance(1.35, 0.265, 0, "pipi"),
    "Kst892": Resonance(0.89555, 0.0473, 1, "kpi"),
    "Kst1410": Resonance(1.414, 0.232, 1, "kpi"),
}
FLOATING_SHAPES = ("rho770", "f0_1370", "Kst892")
DAUGHTERS = {"pipi": (PION, PION), "kpi": (KAON, PION)}


class Pair(NamedTuple):
    """What the lineshapes need of two daughters, whatever the resonance."""

    s: Number
    s_wave_width: Number  # q / m
    p_wave_width: Number  # q^3 / (m (1 + R^2 q^2))
    p_wave_factor: Number  # t1(R, c) . t1(a, b) / sqrt(1 + R^2 q^2)
    dispersion: Number  # q^2 h(m) of Eq. 15; None unless both daughters are pions


class Pole(NamedTuple):
    """The scalars of a term: numerator / (offset - slope s + dispersion q^2 h - i width running_width)."""

    numerator: Number
    offset: Number
    slope: Number
    dispersion: Number
    width: Number


def momentum_squared(s: Number, first: float, second: float) -> Number:
    return (s - (first + second) ** 2) * (s - (first - second) ** 2) / (4 * s)


def _dot(a: Reals, b: Reals) -> Number:
    return a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]


def _pair(name: str, first: Reals, second: Reals, bachelor: Reals) -> Pair:
    total, relative = first + second, first - second
    s = _dot(total, total)
    q2 = momentum_squared(s, *DAUGHTERS[name])
    m, q, barrier = np.sqrt(s), np.sqrt(q2), 1 / (1 + RADIUS**2 * q2)
    # t1(a, b) is orthogonal to the pair's momentum, so of t1(R, c) only the part along c contributes.
    t1 = relative - total * (_dot(total, relative) / s)
    parent = total + bachelor
    spin = -(1 + _dot(parent, total - bachelor) / _dot(parent, parent)) * _dot(bachelor, t1)
    dispersion = q2 * 2 / pi * q / m * np.log((m + 2 * q) / (2 * PION)) if name == "pipi" else None
    return Pair(s, q / m, q2 * q / m * barrier, spin * np.sqrt(barrier), dispersion)


def pairs_of(momenta: Reals) -> dict[str, Pair]:
    """`momenta` has a row for each of E, px, py and pz of the K+, the pi+ and the pi-."""
    kaon, pi_plus, pi_minus = np.split(momenta, 3)
    return {"pipi": _pair("pipi", pi_plus, pi_minus, kaon), "kpi": _pair("kpi", kaon, pi_minus, pi_plus)}


def pole_of(resonance: Resonance, mass: Number, width: Number, sqrt: Function, log: Function) -> Pole:
    """Eqs. 11 to 17, with the barrier factor normalised at the pole."""
    m2 = mass * mass
    q2 = momentum_squared(m2, *DAUGHTERS[resonance.pair])
    q = sqrt(q2)
    if resonance.spin == 0:
        return Pole(1.0, m2, 1.0, 0.0, m2 * width / q)
    barrier = 1 + RADIUS**2 * q2
    strength = m2 * width / (q2 * q)
    if not resonance.gounaris_sakurai:
        return Pole(sqrt(barrier), m2, 1.0, 0.0, strength * barrier)
    logarithm = log((mass + 2 * q) / (2 * PION))
    h = 2 / pi * q / mass * logarithm
    dh = h * (1 / (8 * q2) - 1 / (2 * m2)) + 1 / (2 * pi * m2)
    d = 3 / pi * PION**2 / q2 * logarithm + mass / (2 * pi * q) - PION**2 * mass / (pi * q2 * q)
    return Pole(
        numerator=sqrt(barrier) * (1 + d * width / mass),
        offset=m2 + strength * (PION**2 * h + m2 * q2 * dh),  # q^2 h(m0) = (s / 4 - m_pi^2) h(m0)
        slope=1 + strength * (h / 4 + q2 * dh),
        dispersion=strength,
        width=strength * barrier,
    )


def fraction_of(resonance: Resonance, pole: Pole, pair: Pair) -> tuple[Number, Number, Number]:
    """The real f, x and y of a term that is pole.numerator f / (x - i y)."""
    if resonance.gounaris_sakurai:
        x = pole.offset - pole.slope * pair.s + pole.dispersion * pair.dispersion
    else:
        x = pole.offset - pair.s
    if resonance.spin == 0:
        return 1.0, x, pole.width * pair.s_wave_width
    return pair.p_wave_factor, x, pole.width * pair.p_wave_width


def _root(x: Number) -> Number:
    """+i sqrt(|x|) below zero."""
    return np.sqrt(np.abs(x)) * np.where(x < 0, 1j, 1)


def _phase_space(s: Number, first: float, second: float) -> Number:
    return _root(4 * momentum_squared(s, first, second) / s)


def _f0_500(s: Reals) -> Number:
    """Eqs. 20 to 23."""

    def four_pions(s: Number) -> Number:
        return _root(1 - 16 * PION**2 / s) / (1 + np.exp(3.5 * (2.8 - s)))

    mass = 0.9264
    m2, adler_zero = mass**2, PION**2 / 2
    g_pipi = (0.5843 + 1.6663 * s) * (s - adler_zero) / (m2 - adler_zero) * np.exp((m2 - s) / 1.082)
    width = g_pipi * _phase_space(s, PION, PION) / _phase_space(m2, PION, PION)
    width += 0.0024 * four_pions(s) / four_pions(m2)
    return 1 / (m2 - s - 1j * mass * width)


def _f0_980(s: Reals) -> Number:
    """Eqs. 18 and 19."""
    pions = 2 / 3 * _phase_space(s, PION, PION) + 1 / 3 * _phase_space(s, PION0, PION0)
    kaons = (_phase_space(s, KAON, KAON) + _phase_space(s, KAON0, KAON0)) / 2
    return 1 / (0.965**2 - s - 0.165j * (pions + 4.21 * kaons))


def _k0_star_1430(s: Reals) -> Number:
    """Eq. 24, whose couplings enter squared."""
    width = 0.5468**2 * _phase_space(s, KAON, PION) + 0.230**2 * _phase_space(s, KAON, ETA_PRIME)
    return 1 / (1.4712**2 - s - 1j * width)


_OTHER_TERMS = {"f0_500": (_f0_500, "pipi"), "f0_980": (_f0_980, "pipi"), "K0st1430": (_k0_star_1430, "kpi")}


def nominal_term(name: str, pairs: dict[str, Pair]) -> Complexes:
    """A term at its nominal shape, without its coupling."""
    if name in _OTHER_TERMS:
        lineshape, pair = _OTHER_TERMS[name]
        return np.asarray(lineshape(pairs[pair].s))
    resonance = RESONANCES[name]
    pole = pole_of(resonance, resonance.mass, resonance.width, np.sqrt, np.log)
    factor, x, y = fraction_of(resonance, pole, pairs[resonance.pair])
    return np.asarray(pole.numerator * factor / (x - 1j * y))
