"""The negative log-likelihood for other minimisers and samplers."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


class Likelihood(_core.Function):
    """A function of the floating parameters, as one sequence or one by one, in the order of `names`.

    It has `grad`, `hess` and `value_and_grad`, which take the same. For example:

        iminuit.Minuit(nll, *nll.start).migrad()
        scipy.optimize.minimize(nll, nll.start, jac=nll.grad, bounds=nll.bounds)
    """

    def __init__(self, call: _core.Call) -> None:
        super().__init__(call)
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

    def __repr__(self) -> str:
        return f"<amp.Likelihood of {len(self.names)} parameters>"
