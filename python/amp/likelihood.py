"""The negative log-likelihood for other minimisers and samplers."""

import os
import uuid
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from .call import Call


class Likelihood(_core.Function):
    """A function of the floating parameters, by name, or as one sequence or one by one in the order of `names`.

    It has `grad`, `hess` and `value_and_grad`, which take the same. For example:

        iminuit.Minuit(nll, *nll.start).migrad()
        scipy.optimize.minimize(nll, nll.start, jac=nll.grad, bounds=nll.bounds)
    """

    def __init__(self, call: Call, remake: Callable[[], "Likelihood"]) -> None:
        super().__init__(call.native)
        self._call = call
        self._remake = remake
        self._identity = uuid.uuid4()
        floating = self._floating()
        self.names = [name for name, *_ in floating]
        self.start = np.array([value for _, value, *_ in floating])
        """The parameters' values in the model."""
        self.bounds = [(low, high) for *_, low, high in floating]
        self.errordef = 0.5 * self._unit()
        """The rise of the function at one standard deviation."""
        self._parameters = dict(zip(self.names, self.bounds, strict=True))  # where iminuit looks

    def g2(self, *x: ArrayLike) -> NDArray[np.float64]:
        """The Hessian's diagonal, for iminuit. That would take a `hessian` too, and fail at a negative curvature."""
        return self.hess(*x).diagonal().copy()

    def __reduce__(self) -> tuple[Any, ...]:
        self._call.require_same_inputs()
        return _unpickled, (self._identity, self._remake)

    def __repr__(self) -> str:
        return f"<amp.Likelihood of {len(self.names)} parameters>"


_latest: dict[tuple[int, uuid.UUID], Likelihood] = {}


def _unpickled(identity: uuid.UUID, remake: Callable[[], Likelihood]) -> Likelihood:
    """A pool sends its function with every task, so each process keeps the last that it has made."""
    key = (os.getpid(), identity)
    if key not in _latest:
        _latest.clear()
        _latest[key] = remake()
    return _latest[key]
