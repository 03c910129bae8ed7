"""LHCb's model of Lambda_c+ -> p K- pi+ in NumPy, as in examples/lc_to_pkpi.cpp. Units are GeV.

The helicity formalism has the phases of Jacob and Wick, and the proton's spin is aligned to the parent's z axis.
A frame is a 2 x 2 matrix of determinant 1. Spins and helicities are doubled. The events run along the last axis.
"""

from collections.abc import Iterator
from math import factorial, sqrt
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

M_PARENT, M_PROTON, M_KAON, M_PION, M_SIGMA = 2.28646, 0.938272046, 0.493677, 0.13957018, 1.18937
MASSES = (M_PROTON, M_KAON, M_PION)
FAMILIES = {"K": (1, 2, 0), "L": (0, 1, 2), "D": (0, 2, 1)}
"""By the first letter of a resonance: its two daughters, and the third particle."""
BLOCK = 2_000
"""Events a block: what NumPy holds in between then stays in the processor's cache."""


class Resonance(NamedTuple):
    spin: int
    parity: int
    mass: float
    width: float
    waves: tuple[int, int]
    """The orbital angular momenta of its production and of its decay."""
    shape: Literal["Breit-Wigner", "Flatte", "Bugg"] = "Breit-Wigner"
    gamma: float = 0


RESONANCES = {
    "K892": Resonance(2, -1, 0.8955, 0.0473, (0, 1)),
    "K700": Resonance(0, 1, 0.824, 0.478, (0, 0), "Bugg", 0.941060),
    "K1430": Resonance(0, 1, 1.375, 0.190, (0, 0), "Bugg", 0.020981),
    "L1405": Resonance(1, -1, 1.4051, 0.0505, (0, 0), "Flatte"),
    "L1520": Resonance(3, -1, 1.518467, 0.015195, (1, 2)),
    "L1600": Resonance(1, 1, 1.630, 0.250, (0, 1)),
    "L1670": Resonance(1, -1, 1.670, 0.030, (0, 0)),
    "L1690": Resonance(3, -1, 1.690, 0.070, (1, 2)),
    "L2000": Resonance(1, -1, 1.98819, 0.17926, (0, 0)),
    "D1232": Resonance(3, 1, 1.232, 0.117, (1, 1)),
    "D1600": Resonance(3, 1, 1.640, 0.300, (1, 1)),
    "D1700": Resonance(3, -1, 1.690, 0.380, (1, 2)),
}
_HELICITIES = {"p12_0": (1, 0), "p12_p1": (1, 2), "m12_m1": (-1, -2), "m12_0": (-1, 0)}
COUPLINGS = {
    f"{name}_{label}": (name, *helicities)
    for name in RESONANCES
    for label, helicities in _HELICITIES.items()
    if name == "K892" or helicities[1] == 0
}
"""By amp's name: the resonance, and the helicities of the parent's baryon and meson. The first is fixed at 1."""


def _breakup(s: Any, a: Any, b: float) -> Any:
    return np.sqrt(np.abs((s - (a + b) ** 2) * (s - (a - b) ** 2)) / (4 * s))


def _barrier(wave: int, q: Array, at_pole: float, radius: float) -> Any:
    if wave == 0:
        return 1

    def polynomial(z: Any) -> Any:
        return 1 + z if wave == 1 else 9 + z * (3 + z)

    return (q / at_pole) ** wave * np.sqrt(polynomial((at_pole * radius) ** 2) / polynomial((q * radius) ** 2))


def lineshape(name: str, m: Array) -> Array:
    """With the barriers of both vertices."""
    resonance, s = RESONANCES[name], m * m
    a, b, third = (MASSES[index] for index in FAMILIES[name[0]])
    m0, s0, barriers = resonance.mass, resonance.mass**2, 1
    if resonance.shape == "Bugg":
        zero = M_KAON**2 - M_PION**2 / 2
        running = np.exp(-resonance.gamma * s) * (s - zero) / (s0 - zero)
    elif resonance.shape == "Flatte":
        running = m0 / m * (_breakup(s, a, b) + _breakup(s, M_SIGMA, M_PION)) / _breakup(s0, M_SIGMA, M_PION)
    else:
        k, k0 = _breakup(s, a, b), _breakup(s0, a, b)
        decay = _barrier(resonance.waves[1], k, k0, 1.5)
        running = k / k0 * m0 / m * decay**2
        q, q0 = _breakup(M_PARENT**2, m, third), _breakup(M_PARENT**2, m0, third)
        barriers = decay * _barrier(resonance.waves[0], q, q0, 5)
    return np.asarray(barriers / (s0 - s - 1j * m0 * resonance.width * running))


def _times(a: Array, b: Array) -> Array:
    return np.asarray(a[:, :1] * b[:1] + a[:, 1:] * b[1:])


def _inverse(u: Array) -> Array:
    return np.array([[u[1, 1], -u[0, 1]], [-u[1, 0], u[0, 0]]])


def _matrix(p: Array) -> Array:
    """E + p . sigma"""
    return np.array([[p[0] + p[3], p[1] - 1j * p[2]], [p[1] + 1j * p[2], p[0] - p[3]]])


def _seen_in(frame: Array, p: Array) -> Array:
    back = _inverse(frame)
    seen = _times(_times(back, _matrix(p)), back.conj().swapaxes(0, 1))
    up, down = seen[0, 0].real, seen[1, 1].real
    return np.array([(up + down) / 2, seen[1, 0].real, seen[1, 0].imag, (up - down) / 2])


def _mass(p: Array) -> Array:
    return np.asarray(np.sqrt(p[0] ** 2 - (p[1:] ** 2).sum(axis=0)))


def _pure_boost(p: Array) -> Array:
    m = _mass(p)
    return np.asarray(_matrix(np.array([p[0] + m, *p[1:]])) * (2 * m * (p[0] + m)) ** -0.5)


def _rotation(p: Array) -> Array:
    """Rz(phi) Ry(theta), which takes z to the direction of p."""
    half_theta = np.arctan2(np.sqrt(p[1] ** 2 + p[2] ** 2), p[3]) / 2
    turn = np.exp(-0.5j * np.arctan2(p[2], p[1]))
    a, b = turn * np.cos(half_theta), -turn * np.sin(half_theta)
    return np.array([[a, b], [-b.conj(), a.conj()]])


def _boosted(frame: Array, p: Array) -> Array:
    """Along the frame's z axis, by the rapidity of p."""
    w = np.sqrt((p[0] + np.sqrt((p[1:] ** 2).sum(axis=0))) / _mass(p))
    return np.asarray(frame * np.array([w, 1 / w]))


def _wigner(j: int, row: int, column: int, rotation: Array) -> Any:
    (a, b), (c, d) = rotation
    up, down, left, right = (j + row) // 2, (j - row) // 2, (j + column) // 2, (j - column) // 2
    norm = sqrt(factorial(up) * factorial(down) * factorial(left) * factorial(right))
    total: Any = 0
    for k in range(max(0, left - up), min(left, down) + 1):
        product: Any = norm
        for element, power in (a, left - k), (b, up - left + k), (c, k), (d, down - k):
            product = product / factorial(power)
            for _ in range(power):
                product = product * element
        total = total + product
    return total


class _Family:
    """What the resonances of one pair share: the two rotations, conjugated, and the proton's alignment."""

    def __init__(self, letter: str, momenta: list[Array], common_frame: Array) -> None:
        first, second, _ = FAMILIES[letter]
        proton, pair = momenta[0], momenta[first] + momenta[second]
        self._is_meson = letter == "K"
        production = _rotation(proton if self._is_meson else pair)
        turned = np.stack([production[:, 1], -production[:, 0]], axis=1) if self._is_meson else production
        pair_frame = _boosted(turned, pair)
        daughter = _seen_in(pair_frame, momenta[first])
        decay = _rotation(daughter)
        own_frame = _boosted(production, proton) if self._is_meson else _times(pair_frame, _boosted(decay, daughter))
        self.mass = _mass(pair)
        self._production, self._decay = sqrt(2) * production.conj(), decay.conj()
        self._alignment = _times(_inverse(common_frame), own_frame)

    def chain(self, resonance: Resonance, baryon: int, meson: int) -> tuple[Array, Array]:
        """One factor for each spin of the parent, and one for each of the proton."""
        j, up, down = resonance.spin, self._alignment[:, 0], self._alignment[:, 1]
        if self._is_meson:
            proton = (up if baryon > 0 else down) * ((-1) ** ((j - meson) // 2) * _wigner(j, meson, 0, self._decay))
        else:
            eta = -resonance.parity * (-1) ** (j // 2)
            proton = up * _wigner(j, baryon, 1, self._decay) + down * (eta * _wigner(j, baryon, -1, self._decay))
        return self._production[:, 0 if baryon > meson else 1], proton


def amplitudes(momenta: Array) -> Array:
    """From 12 rows of momenta, what each coupling multiplies: [coupling, parent's spin, proton's spin, event]."""
    particles = list(momenta.reshape(3, 4, -1))
    rest_frame = _pure_boost(particles[0] + particles[1] + particles[2])
    particles = [_seen_in(rest_frame, p) for p in particles]
    common_frame = _pure_boost(particles[0])
    families = {letter: _Family(letter, particles, common_frame) for letter in FAMILIES}
    shapes = {name: lineshape(name, families[name[0]].mass) for name in RESONANCES}
    result = np.empty((len(COUPLINGS), 2, 2, momenta.shape[1]), complex)
    for row, (name, baryon, meson) in zip(result, COUPLINGS.values(), strict=True):
        parent, proton = families[name[0]].chain(RESONANCES[name], baryon, meson)
        np.multiply((parent * shapes[name])[:, None], proton, out=row)
    return result


def blocks(momenta: Array) -> Iterator[Array]:
    for first in range(0, momenta.shape[1], BLOCK):
        yield amplitudes(momenta[:, first : first + BLOCK])
