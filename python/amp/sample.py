"""The events of one fit, with the options that belong to them."""

from typing import Any


class Sample:
    """Data, their accepted Monte Carlo, and any option of a sample, such as `purity`, `weights` or `cut`.

    Events are a path, a list of paths, a data frame, a dict of arrays, or an array of NumPy, Awkward or Arrow.
    """

    def __init__(self, data: Any = None, mc: Any = None, **options: Any) -> None:
        self.options = {
            name: value for name, value in ({"data": data, "mc": mc} | options).items() if value is not None
        }

    def __repr__(self) -> str:
        def brief(value: object) -> str:
            return repr(value) if isinstance(value, str | float | int) else f"<{type(value).__name__}>"

        return f"Sample({', '.join(f'{name}={brief(value)}' for name, value in self.options.items())})"
