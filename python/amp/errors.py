"""What amp raises, and warns of."""

import logging

logger = logging.getLogger("amp")


class InputError(ValueError):
    """A fault in a model, a sample or an option."""


class CompileError(InputError):
    """A model that does not compile. The message is one line, and `log` is all that the compiler said."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class ConvergenceWarning(UserWarning):
    """A fit or a refit has not converged. The result says why."""
