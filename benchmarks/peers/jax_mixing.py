"""The fit of examples/d0_mixing.cpp in JAX and iminuit, tuned by hand, with all couplings floating.

It takes a JSON file that benchmarks/mixing_fits.py writes, and prints its result as JSON. The terms come from amp, and
those that A and its conjugate share are stored once. The Faddeeva function is the rational series that amp uses, with
its derivative written out.
"""

import json
import sys
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

import jax_peer
import protocol
from ds_model import Number, Reals

MISTAG = 0.02
TERMS = 32
LENGTH = np.sqrt(TERMS / np.sqrt(2))


def _series() -> Reals:
    """Weideman's coefficients, from the highest power down."""
    angles = np.arange(1 - 4 * TERMS, 4 * TERMS) * np.pi / (4 * TERMS)
    t = LENGTH * np.tan(angles / 2)
    heights = np.exp(-t * t) * (LENGTH**2 + t * t) / (4 * TERMS)
    return np.asarray(np.cos(np.outer(np.arange(TERMS, 0, -1), angles)) @ heights)


def _times(a: Number, b: Number) -> Number:
    """Of real numbers, or of pairs of parts."""
    return (a[0] * b[0],) if len(a) == 1 else (a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0])


def _plus(a: Number, real: Number) -> Number:
    return (a[0] + real, *a[1:])


def _scaled(a: Number, real: Number) -> Number:
    return tuple(part * real for part in a)


def _erfcx(z: Number) -> Number:
    shifted = _plus(z, LENGTH)
    inverse = (1 / shifted[0],) if len(z) == 1 else _scaled((shifted[0], -z[1]), 1 / (shifted[0] ** 2 + z[1] ** 2))
    ratio = _plus(_scaled(inverse, 2 * LENGTH), -1)
    first, second, *rest = _series()
    total = _plus(_scaled(ratio, first), second)
    for coefficient in rest:
        total = _plus(_times(total, ratio), coefficient)
    return _times(inverse, _plus(_times(total, inverse), 1 / np.sqrt(np.pi)))


def _smeared_value(rate: Number, u: Number, s: Number) -> Number:
    """exp(-rate t) for t > 0, seen at u through a Gaussian of width s."""
    z = _scaled(_plus(_scaled(rate, s), -u / s), np.sqrt(0.5))
    late = z[0] < 0
    side = jnp.where(late, -1.0, 1.0)
    power = _scaled(_times(rate, _plus(_scaled(rate, s * s / 2), -u)), late)
    size = late * jnp.exp(power[0])
    sharp = (size,) if len(rate) == 1 else (size * jnp.cos(power[1]), size * jnp.sin(power[1]))
    rest = _scaled(_erfcx(_scaled(z, side)), side * jnp.exp(-0.5 * (u / s) ** 2) / 2)
    return tuple(a + b for a, b in zip(sharp, rest, strict=True))


def _smeared_slopes(at: Number, steps: Number) -> tuple[Number, Number]:
    rate, u, s = at
    value = _smeared_value(rate, u, s)
    bell = jnp.exp(-0.5 * (u / s) ** 2) / (np.sqrt(2 * np.pi) * s)
    by_u = _plus(_scaled(_times(rate, value), -1), bell)
    by_s = _scaled(_plus(_times(rate, by_u), bell * u / (s * s)), -s)
    by_rate = tuple(-u * f - s * s * slope for f, slope in zip(value, by_u, strict=True))
    parts = zip(_times(by_rate, steps[0]), by_u, by_s, strict=True)
    return value, tuple(a + b * steps[1] + c * steps[2] for a, b, c in parts)


_smeared = jax.custom_jvp(_smeared_value)
_smeared.defjvp(_smeared_slopes)


class Scalars(NamedTuple):
    """What no event changes."""

    weights: Number  # Of the rows, in the two parts of A + (q/p) A-bar and of A - (q/p) A-bar.
    rates: Number
    resolution: Number
    flavours: Number  # For each tag, the weights of the even and the odd rate over their integral.


def _scalars(parameters: Number, selections: Reals, products: Reals) -> Scalars:
    x, y, lifetime, size, phi, scale, bias = parameters[-7:]
    real, imaginary = jax_peer.couplings_of(parameters[:-7])
    own, other = selections @ (real + 1j * imaginary)
    sums = [own + sign * size * jnp.exp(1j * phi) * other for sign in (1, -1)]
    weights = jnp.stack([row for c in sums for row in jax_peer.weights_of(c.real, c.imag)])
    means = weights @ products @ weights.T
    even = lifetime * ((means[0, 0] + means[1, 1]) / (1 + y) + (means[2, 2] + means[3, 3]) / (1 - y))
    crossed = means[0, 2] + means[1, 3] + 1j * (means[1, 2] - means[0, 3])
    odd = 2 * lifetime * (crossed / (1 + 1j * x)).real
    particle = jnp.array([1 - MISTAG, MISTAG])
    antiparticle = (1 - particle) / size**2
    flavours = jnp.stack([particle + antiparticle, particle - antiparticle])
    rates = jnp.array([1 + y, 1 - y, 1, x]) / lifetime
    return Scalars(weights, rates, (scale, bias), flavours / (flavours[0] * even + flavours[1] * odd))


def _log_sum(scalars: Scalars, block: Any) -> Number:
    rows, time, error, is_particle = block
    a, b, c, d = scalars.weights @ rows
    u, s = time - scalars.resolution[1], scalars.resolution[0] * error
    (first,), (second,) = (_smeared((rate,), u, s) for rate in scalars.rates[:2])
    cosine, sine = _smeared(tuple(scalars.rates[2:]), u, s)
    even = first * (a * a + b * b) + second * (c * c + d * d)
    odd = 2 * (cosine * (a * c + b * d) - sine * (b * c - a * d))
    of_even, of_odd = (jnp.where(is_particle, *weights) for weights in scalars.flavours)
    return jnp.log(of_even * even + of_odd * odd).sum()


class MixingLikelihood:
    """Scans the data in blocks, and differentiates inside the scan."""

    def __init__(self, job: dict[str, Any]) -> None:
        events, mc = np.load(job["data"]), np.load(job["rows"][1])
        products, selections = mc @ mc.T / mc.shape[1], np.array(job["selections"])
        columns = np.load(job["rows"][0]), events["time"], events["time_error"], events["flavour"] > 0

        def scalars_of(parameters: Number) -> Scalars:
            return _scalars(parameters, selections, products)

        def value(parameters: Number, blocks: Any) -> Number:
            scalars = jax.lax.optimization_barrier(scalars_of(parameters))
            return -jax_peer.over_blocks(_log_sum, scalars, blocks, 0.0)

        def gradient(parameters: Number, blocks: Any) -> Number:
            scalars, pull_back = jax.vjp(scalars_of, parameters)
            zero = jax.tree.map(jnp.zeros_like, scalars)
            return -pull_back(jax_peer.over_blocks(jax.grad(_log_sum), scalars, blocks, zero))[0]

        self._blocks = jax_peer.in_blocks(columns, jax_peer.VALUE_BLOCK)
        self._value, self._gradient = jax.jit(value), jax.jit(gradient)

    def value(self, parameters: Reals) -> float:
        return float(self._value(parameters, self._blocks))

    def gradient(self, parameters: Reals) -> Reals:
        return np.asarray(self._gradient(parameters, self._blocks))

    def fit(self, start: Reals) -> protocol.Minimum:
        """The Hessian is from differences of the gradient, in far fewer passes than HESSE, and gives one last step."""
        self.value(start), self.gradient(start)  # The first calls compile.
        began = process_time()
        minuit = protocol.descend(self, start, len(start) - 7)
        self.start_seconds = process_time() - began
        end, steps = np.array(minuit.values), 1e-3 * np.array(minuit.errors)
        at_end = self.gradient(end)
        hessian = np.array([self.gradient(end + step) - at_end for step in np.diag(steps)]) / steps[:, None]
        is_minimum = bool(np.all(np.linalg.eigvalsh((hessian + hessian.T) * np.outer(steps, steps)) > 0))
        nll = self.value(end - np.linalg.solve((hessian + hessian.T) / 2, at_end))
        return protocol.Minimum(nll, minuit.nfcn + minuit.ngrad + len(end) + 2, minuit.valid and is_minimum)


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    jax_peer.configure()
    likelihood = MixingLikelihood(job)
    minimum = likelihood.fit(np.array(job["start"]))
    print(json.dumps({**minimum._asdict(), "start_seconds": likelihood.start_seconds}))


if __name__ == "__main__":
    main()
