"""Tables of NumPy, pandas, Arrow and Awkward as plain columns, which are views wherever the layout allows.

They are named as amp names the columns of a file: RECORD.MEMBER, and NAME_0, NAME_1, ... for the elements of an array.
A missing value is NaN, which amp refuses in any column that it needs.
"""

import math
import numbers
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import InputError, logger

MOST_ELEMENTS = 64
"""Of a list whose length varies, the further ones are left out."""
MOST_COLUMNS = 100_000


class Column(NamedTuple):
    name: str
    pieces: list[NDArray[Any]]
    """One after another."""
    words: list[str]
    """Of a column of text."""
    is_further: bool = False
    """It is past the end of some rows' lists."""


def _is_a(value: object, module: str, *classes: str) -> bool:
    """It imports nothing: whoever has such an object has done that."""
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, name) for name in classes))


def _member(record: str, member: object) -> str:
    return f"{record}.{member}" if record else str(member)


def _element(array: str, index: int) -> str:
    return f"{array}_{index}" if array else ""


def _no_numbers(name: str, size: int, words: list[str]) -> Column:
    return Column(name, [np.broadcast_to(np.nan, size)], words)


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _marked(columns: Iterator[Column], is_further: bool) -> Iterator[Column]:
    return (each._replace(is_further=True) if is_further else each for each in columns)


def _of_objects(name: str, array: NDArray[Any]) -> Iterator[Column]:
    if any(isinstance(each, list | tuple | np.ndarray) for each in array[:100]):
        lists = [each if isinstance(each, list | tuple | np.ndarray) else () for each in array]
        for k in range(min(max(map(len, lists)), MOST_ELEMENTS)):
            elements = np.fromiter((each[k] if k < len(each) else None for each in lists), object, len(lists))
            yield from _marked(_of_objects(_element(name, k), elements), k >= min(map(len, lists)))
        return
    first = [each for each in array[:100] if each is not None]
    words = []
    if any(isinstance(each, str | bytes) for each in first):
        words = [each.decode(errors="replace") if isinstance(each, bytes) else str(each) for each in array]
    if words and all(math.isnan(_number(each)) for each in first):
        yield _no_numbers(name, len(array), words)
    else:
        yield Column(name, [np.fromiter(map(_number, array), np.float64, len(array))], words)


def _of_numpy(name: str, array: NDArray[Any]) -> Iterator[Column]:
    if array.ndim == 0:
        raise InputError(f"{repr(name) if name else 'it'} is a single value, and no array")
    if array.dtype.names is not None:
        for field in array.dtype.names:
            yield from _of_numpy(_member(name, field), array[field])
    elif array.ndim > 1:
        if np.prod(array.shape[1:]) > MOST_COLUMNS:
            raise InputError(f"an array of shape {array.shape} has too many columns; its first axis counts the events")
        for k, index in enumerate(np.ndindex(array.shape[1:])):
            yield from _of_numpy(_element(name, k), array[:, *index])
    elif array.dtype.kind in "OUST":
        yield from _of_objects(name, np.where(np.ma.getmaskarray(array), None, array.astype(object)))  # type: ignore[call-overload]
    elif array.dtype.kind not in "fiub":
        yield _no_numbers(name, len(array), [])
    elif np.ma.is_masked(array):
        yield Column(name, [np.ma.filled(array.astype(np.float64), np.nan)], [])
    else:
        is_readable = array.dtype.kind != "f" or array.itemsize in (4, 8)
        yield Column(name, [np.asarray(array, None if is_readable else np.float64)], [])


def _of_arrow(name: str, array: Any) -> Iterator[Column]:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = array.type
    if pa.types.is_struct(kind):
        for field, member in zip(kind, array.flatten(), strict=True):
            yield from _of_arrow(_member(name, field.name), member)
    elif pa.types.is_fixed_size_list(kind) and array.null_count == 0 and pa.types.is_floating(kind.value_type):
        chunks = [each.flatten().to_numpy(zero_copy_only=False).reshape(-1, kind.list_size) for each in array.chunks]
        for k in range(kind.list_size):
            yield Column(_element(name, k), [next(_of_numpy(name, each[:, k])).pieces[0] for each in chunks], [])
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lengths = pc.list_value_length(array).fill_null(0).to_numpy().astype(np.int64)
        elements, starts = pc.list_flatten(array), np.cumsum(lengths) - lengths
        for k in range(min(lengths.max(initial=0), MOST_ELEMENTS)):
            own = elements.take(pa.array(starts + k, mask=lengths <= k))
            yield from _marked(_of_arrow(_element(name, k), own), k >= lengths.min())
    elif pa.types.is_integer(kind) or pa.types.is_floating(kind):
        chunks = [each.to_numpy(zero_copy_only=False) for each in array.chunks]
        yield Column(name, [next(_of_numpy(name, each)).pieces[0] for each in chunks], [])
    else:
        yield from _of_numpy(name, array.to_numpy())


def _of_awkward(name: str, array: Any) -> Iterator[Column]:
    import awkward as ak

    if array.fields:
        for field in array.fields:
            yield from _of_awkward(_member(name, field), array[field])
    elif array.ndim > 1:
        lengths = ak.to_numpy(ak.fill_none(ak.num(array, axis=1), 0))
        size = min(int(lengths.max(initial=0)), MOST_ELEMENTS)
        even = ak.to_regular(array, axis=1) if np.all(lengths == size) else ak.pad_none(array, size, clip=True)
        for k in range(size):
            yield from _marked(_of_awkward(_element(name, k), even[:, k]), k >= lengths.min())
    else:
        yield from _of_numpy(name, ak.to_numpy(array))


def _of_series(name: str, series: Any) -> Iterator[Column]:
    if _is_a(series.dtype, "pandas", "ArrowDtype"):
        yield from _of_arrow(name, series.array.__arrow_array__())
    elif isinstance(series.dtype, np.dtype):
        yield from _of_numpy(name, series.to_numpy())
    elif series.dtype.kind in "fiub":
        yield from _of_numpy(name, series.to_numpy(np.float64, na_value=np.nan))
    else:
        yield from _of_numpy(name, series.to_numpy(object, na_value=None))


def _of_frame(name: str, frame: Any) -> Iterator[Column]:
    for level, label in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if (label is not None or index.inferred_type == "string") and (label or "name") not in frame.columns:
            yield from _of_series(_member(name, label or "name"), index)
    is_unnamed = list(frame.columns) == list(range(frame.shape[1]))
    for k, (label, series) in enumerate(frame.items()):
        own = ".".join(str(part) for part in label if part != "") if isinstance(label, tuple) else label
        yield from _of_series(_element(name, k) if is_unnamed else _member(name, own), series)


def _of(name: str, value: Any) -> Iterator[Column]:
    if _is_a(value, "pandas", "DataFrame"):
        yield from _of_frame(name, value)
    elif _is_a(value, "pandas", "Series", "Index"):
        yield from _of_series(name or (value.name if isinstance(value.name, str) else ""), value)
    elif _is_a(value, "awkward", "Array"):
        yield from _of_awkward(name, value)
    elif isinstance(value, Mapping):
        _require_one_index(value)
        for key, member in value.items():
            yield from _of(_member(name, key), member)
    elif hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__"):
        import pyarrow as pa

        yield from _of_arrow(
            name, pa.chunked_array(value if hasattr(value, "__arrow_c_stream__") else [pa.array(value)])
        )
    elif isinstance(value, list | tuple) and not name and value and all(hasattr(each, "ndim") for each in value):
        if any(
            _is_a(each, "pandas", "DataFrame") or getattr(getattr(each, "dtype", None), "names", None) for each in value
        ):
            raise InputError("it is a list of tables; concatenate them, or give a Sample for each")
        _require_one_index(dict(enumerate(value)))
        if len(sizes := {len(each) for each in value if each.ndim}) > 1:
            raise InputError(
                f"its arrays have {' and '.join(map(str, sorted(sizes)))} rows; a histogram is a dict of its bins' "
                "centres, under the observable's name, and of 'count'"
            )
        for array in value:
            yield from _of("", array)
    elif not (name or hasattr(value, "__len__") or isinstance(value, numbers.Number)):
        raise InputError(f"a {type(value).__name__} is no table or array{'; collect it' * hasattr(value, 'collect')}")
    else:
        yield from _of_numpy(name, np.asanyarray(value))


def _require_one_index(members: Mapping[Any, Any]) -> None:
    """Rows are matched by position, where pandas would match them by their index."""
    indexed = [(key, each.index) for key, each in members.items() if _is_a(each, "pandas", "Series", "DataFrame")]
    for key, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise InputError(f"{indexed[0][0]!r} and {key!r} have different indices; put them into one data frame")


def require_same_order(data: Any, beside: Any, name: str) -> None:
    """For a table whose rows go with those of the data by position."""
    if not all(_is_a(each, "pandas", "Series", "DataFrame") for each in (data, beside)):
        return
    if data.index.equals(beside.index) or len(data) != len(beside):
        return
    is_unlabelled = np.array_equal(beside.index, np.arange(len(beside)))
    if not is_unlabelled or data.index.sort_values().equals(beside.index):
        raise InputError(
            f"`data` and `{name}` have different indices; take {name}.loc[data.index] to match them by those, "
            f"or {name}.set_axis(data.index) by position"
        )


def columns_of(table: object, name: str) -> list[Column]:
    """`name` is the table's, for messages."""
    try:
        columns = list(_of("", table))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None
    if uneven := list(dict.fromkeys(each.name.rpartition("_")[0] for each in columns if each.is_further)):
        logger.warning(
            "Note: %s has lists whose length varies, such as %s. A row is one event: if they hold its candidates, "
            "only the first is taken, so flatten them.",
            name,
            ", ".join(uneven[:3]),
        )
    return columns


def is_table(value: object) -> bool:
    """As against a single column."""
    fields = getattr(value, "fields", None) or getattr(getattr(value, "dtype", None), "names", None)
    return isinstance(value, Mapping) or bool(fields) or hasattr(value, "columns")


def fingerprint(columns: list[Column]) -> int:
    """Of a thousand rows, which tells a column that was recomputed, sorted or shuffled in place."""
    return hash(tuple(piece[:: len(piece) // 1000 + 1].tobytes() for column in columns for piece in column.pieces))
