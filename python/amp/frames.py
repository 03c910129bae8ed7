"""Parts of a result's JSON as data frames."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def frame_of(content: Any, keys: list[str]) -> "pd.DataFrame":
    import pandas as pd

    name, part = keys[-1], content
    for key in keys:
        holder, part = part, part["covariance" if key == "correlation" else key]
    if name in ("covariance", "correlation"):
        total = np.array(part["matrix"], float) + np.array(part.get("mc_matrix") or 0, float)
        if name == "correlation":
            total /= np.sqrt(np.outer(total.diagonal(), total.diagonal()))
        return pd.DataFrame(total, index=part["names"], columns=part["names"])
    if name == "scan":
        axes = part["axes"]
        grid = pd.MultiIndex.from_product([axis["values"] for axis in axes], names=[axis["parameter"] for axis in axes])
        rises = np.array(part["delta_nll"], float).ravel()
        return pd.DataFrame(
            {"delta_nll": rises, "failed": np.isin(np.arange(len(rises)), part["failed"])}, grid
        ).reset_index()
    if isinstance(part, list):
        return pd.json_normalize([each if isinstance(each, dict) else {name: each} for each in part])
    if not isinstance(part, dict):
        raise TypeError(f"{name!r} is a single value, and no table")
    is_nested = [isinstance(each, dict) for each in part.values()]
    if any(is_nested) and not all(is_nested):
        tables = [key for key, each in part.items() if isinstance(each, dict | list) and each]
        raise KeyError(f"{name!r} has several tables; name one after it: {', '.join(tables)}")
    rows = [each if isinstance(each, dict) else {name: each} for each in part.values()]
    if keys[-2:-1] == ["systematics"]:
        rows = [row | {"groups": dict(zip(holder["groups"], row["groups"], strict=True))} for row in rows]
    return pd.json_normalize(rows).set_axis(pd.Index(list(part), name="name"))
