"""The Lambda_c -> p K pi fit in TF-PWA, with its own angles, alignment, decays and density matrix.

Only the lineshapes are custom. Its couplings are those of L and S, which span the same model as amp's helicities, so
the fixed one is the lowest wave of the K892. They are Cartesian, in which BFGS needs fewer steps. The amplitudes are
cached by `cached_shape`. Its `cached_int` is of no use here, as it ignores the polarisation.
"""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from math import sqrt
from typing import Any

import numpy as np
import tensorflow as tf
from tf_pwa.amp import Particle, register_particle
from tf_pwa.applications import fit
from tf_pwa.config_loader import ConfigLoader
from tf_pwa.model import FCN, Model

import lc_protocol
from lc_model import COUPLINGS, FAMILIES, M_KAON, M_PARENT, M_PION, M_PROTON, RESONANCES, Array, lineshape
from lc_protocol import Minimum, Point, folded

BATCH = 100_000
"""Each batch has a fixed cost, so smaller ones are slower."""
POLARISATION = [f"Lc_polarization_p{axis}" for axis in "xyz"]
AXES = np.array([1, -1, -1])
"""TF-PWA's amplitudes begin at spin down, and its density matrix at spin up. That turns the polarisation about x."""


class FixedShape(Particle):  # type: ignore[misc]
    def init_params(self) -> None:
        pass

    def get_amp(self, data: dict[str, Any], *_: Any, **__: Any) -> Any:
        return tf.constant(lineshape(str(self), np.asarray(data["m"])))


def _configuration() -> dict[str, Any]:
    strong = {"has_barrier_factor": False}
    weak = strong | {"p_break": True}
    return {
        "data": {
            "dat_order": ["p", "K", "pi"],
            "center_mass": True,
            "random_z": False,
            "preprocessor": "cached_shape",
            "amp_model": "cached_shape",
            "no_id_cached": True,
        },
        "decay": {
            "Lc": [["p", "R_K", weak], ["R_L", "pi", weak], ["R_D", "K", weak]],
            "R_K": ["K", "pi", strong],
            "R_L": ["p", "K", strong],
            "R_D": ["p", "pi", strong],
        },
        "particle": {
            "$top": {"Lc": {"J": 0.5, "P": 1, "mass": M_PARENT, "polarization": "vector"}},
            "$finals": {
                "p": {"J": 0.5, "P": 1, "mass": M_PROTON},
                "K": {"J": 0, "P": -1, "mass": M_KAON},
                "pi": {"J": 0, "P": -1, "mass": M_PION},
            },
            **{f"R_{letter}": [name for name in RESONANCES if name[0] == letter] for letter in FAMILIES},
            **{
                name: {"J": r.spin / 2 if r.spin % 2 else r.spin // 2, "P": r.parity, "mass": r.mass, "model": "fixed"}
                for name, r in RESONANCES.items()
            },
        },
    }


def _ls_couplings(chain: Any, couplings: Array) -> Array:
    name = str(chain.inner[0])
    production, decay = (np.array(vertex.get_cg_matrix()) for vertex in chain)
    _, baryons, mesons = production.shape
    helicities = np.zeros((baryons, mesons), complex)
    for value, (resonance, baryon, meson) in zip(couplings, COUPLINGS.values(), strict=True):
        if resonance == name:
            helicities[(baryons - 1 + baryon) // 2, (mesons - 1 + meson) // 2] = value
    second_particle_sign = (-1) ** (mesons // 2)
    return np.asarray(np.tensordot(production, helicities, 2) * second_particle_sign * sqrt(2) / decay[0, -1, 0])


class TfPwa:
    def __init__(self) -> None:
        register_particle("fixed")(FixedShape)
        self._loader = ConfigLoader(_configuration())
        self._amplitude = self._loader.get_amplitude()
        self._chains = list(self._amplitude.decay_group)
        for chain in self._chains[1:]:
            chain.total.set_fix_idx([0], 1.0)
            chain[0].g_ls.set_fix_idx(free_idx=[0])
        self._amplitude.vm.rp2xy_all()
        # What `use_tf_function` and `jit_compile` do, but for batches of known size: a density matrix needs that.
        self._amplitude.cached_fun = tf.function(self._amplitude.pdf, jit_compile=True)

    def _set(self, point: Point) -> None:
        values = dict(zip(POLARISATION, AXES * point.polarisation, strict=True))
        for chain in self._chains:
            values |= {f"{chain.total.name}_0r": 1.0, f"{chain.total.name}_0i": 0.0}
            for index, g in enumerate(_ls_couplings(chain, point.couplings)):
                values |= {f"{chain[0].g_ls.name}_{index}r": g.real, f"{chain[0].g_ls.name}_{index}i": g.imag}
        self._amplitude.set_params(values)

    def _blocks(self, momenta: Array) -> Iterator[Array]:
        """As those of lc_model, but in TF-PWA's basis."""
        for first in range(0, momenta.shape[1], BATCH):
            particles = momenta[:, first : first + BATCH].reshape(3, 4, -1)
            cached = self._loader.data.cal_angle([np.ascontiguousarray(p.T) for p in particles])["cached_amp"]
            yield np.concatenate(cached, axis=1).reshape(-1, len(COUPLINGS), 2, 2).transpose(1, 2, 3, 0)

    def _sample(self, blocks: Iterable[Array]) -> dict[str, Any]:
        events = np.concatenate([block.transpose(3, 0, 1, 2) for block in blocks])
        ends = np.cumsum([len(chain[0].get_ls_list()) for chain in self._chains])
        by_chain = np.split(events.reshape(-1, len(COUPLINGS), 2, 1, 2, 1), ends[:-1], axis=1)
        return {"cached_amp": tuple(map(tf.constant, by_chain)), "particle": {}, "decay": {}}

    def intensity(self, momenta: Array, point: Point) -> Array:
        self._set(point)
        return np.asarray(self._amplitude.pdf(self._sample(self._blocks(momenta))))

    def load(self, data: Array, mc: Array, start: Point) -> None:
        self._set(start)
        samples = self._sample(self._blocks(data)), self._sample([folded(self._blocks(mc))])
        self._fcn = FCN(Model(self._amplitude), *samples, batch=BATCH)
        self._fcn.nll_grad({})

    def minimise(self) -> Minimum:
        # The default tolerance, a tenth of this, is far below amp's and only costs steps.
        result = fit(fcn=self._fcn, method="BFGS", gtol=1e-2, standard_complex=False)
        names = list(self._amplitude.vm.trainable_vars)
        self._order = [name for name in names if name not in POLARISATION] + POLARISATION
        self._places = [names.index(name) for name in self._order]
        values = np.array([result.params[name] for name in self._order], float)
        return Minimum(float(result.min_nll), self._fcn.n_call, values, AXES * values[-3:])

    def gradient(self, parameters: Array) -> Array:
        _, gradient = self._fcn.nll_grad(dict(zip(self._order, parameters, strict=True)))
        return np.asarray(np.array(gradient)[self._places])


if __name__ == "__main__":
    # Its intensity is wrong for a proton that goes exactly along the z axis, as no simulated one does.
    lc_protocol.main(TfPwa, f"{version('tfpwa')} (TensorFlow {tf.__version__})", check_on_axis=False)
