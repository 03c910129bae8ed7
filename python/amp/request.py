"""From the arguments of a method to the words of a command, and the objects in memory that those name."""

import json
import numbers
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .columns import Column, columns_of, is_table, require_same_order
from .device import Device
from .errors import InputError
from .options import Command, Option
from .result import Result
from .sample import Sample

Samples = list[Sample]


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _samples_in(value: Any) -> Samples:
    """Empty unless it is a sample, or a list of them."""
    listed = value if isinstance(value, list | tuple) else [value]
    return list(listed) if all(isinstance(each, Sample) for each in listed) else []


def _word(value: object, option: Option) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return str(int(value)) if isinstance(value, numbers.Integral) else repr(float(value))
    raise TypeError(f"`{option.name}` takes {option.form or 'names'}, and got {type(value).__name__} {value!r:.60}")


def _joined(value: object, option: Option) -> str:
    """Several values as one word: a list of names, a range, or I/N."""
    if not isinstance(value, list | tuple | np.ndarray):
        return _word(value, option)
    separator = "," if "," in option.form else "/" if "/" in option.form else ":"
    return separator.join("" if each is None else _word(each, option) for each in value)


def _values(value: object, option: Option) -> list[str]:
    """One for each time that an option without files is given."""
    if isinstance(value, Mapping) or (hasattr(value, "items") and hasattr(value, "index")):
        if "=" not in option.form and not option.is_positional:
            raise TypeError(f"`{option.name}` takes {option.form}, and no dict")
        return [
            str(key) if one is None else f"{key}={_joined(one, option)}"
            for key, each in value.items()
            for one in (each if np.ndim(each) == 2 else [each])  # several ranges of one name
        ]
    is_listed = option.is_positional or "=" in option.form or option.form in ("TERM", "EXPRESSION")
    if is_listed and isinstance(value, list | tuple | set | np.ndarray):
        return [word for each in (sorted(value) if isinstance(value, set) else value) for word in _values(each, option)]
    return [_joined(value, option)]


def _refuse_name_of_a_column(weights: object) -> None:
    if isinstance(weights, str) and weights.isidentifier() and not Path(weights).exists():
        raise InputError(f"there is no file {weights!r}; a column is the weight by rename={{{weights!r}: 'weight'}}")


def _document(value: Any, option: Option) -> str:
    """The JSON of a result or a map."""
    if option.name == "from_":
        if not isinstance(value, Result):
            raise TypeError(f"`from_` takes a path or a Result, and got {type(value).__name__}; `set` takes values")
        return value.json
    if not isinstance(value, Mapping):
        raise TypeError(
            f"`{option.name}` takes a path or a dict with 'axes' and 'values', and got {type(value).__name__}"
        )
    try:
        return json.dumps(dict(value), default=_plain, allow_nan=False)
    except ValueError:
        raise InputError(f"`{option.name}` has a NaN or an infinity, as from an empty bin; give such bins 0") from None


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a map holds lists, arrays, numbers and text, and no {type(value).__name__}")
    return value.tolist()


class Request:
    def __init__(
        self, command: Command, modes: Sequence[str], arguments: Sequence[Any], options: dict[str, Any]
    ) -> None:
        self.words = [command.name]
        self.tables: dict[str, list[Column]] = {}
        self.documents: dict[str, str] = {}
        self._command = command
        self._names: dict[int, str] = {}
        self._weights_column = "signal"

        options = {name: value for name, value in options.items() if value is not None}
        mode = options.pop("mode", "") if modes else ""
        groups = self._take_positional(
            [*arguments, *([options.pop("samples")] if "samples" in options else [])], options, modes, mode
        )
        if not modes and any(groups):
            raise TypeError("a dict of samples is for the modes of a joint fit; this model takes a list")
        if modes and "" in groups:
            raise TypeError(f"a joint fit takes a dict of the samples of its modes: {', '.join(modes)}")
        common = {name: options.pop(name) for name in list(options) if command.option(name).belongs_to_a_sample}
        for name, value in options.items():
            self.words += self._words_of(name, value, "")
        for name, samples in (groups or {mode: [Sample()]}).items():
            self.words += ["--mode", name] if name else []
            self._add_samples(name, samples, common, options)
        if "shard" in options and (self.tables or self.documents):
            raise InputError("`merge` reads the inputs of shards again, so they must be paths")

    def _take_positional(
        self, arguments: list[Any], options: dict[str, Any], modes: Sequence[str], mode: str
    ) -> dict[str, Samples]:
        """Adds the words of those that are no samples, and gives the samples of each mode."""
        groups: dict[str, Samples] = {}
        own = next((each for each in self._command.options.values() if each.is_positional), None)
        if own is not None and own.name in options:
            arguments.append(options.pop(own.name))
        for value in arguments:
            if samples := _samples_in(value):
                groups.setdefault(mode, []).extend(samples)
            elif isinstance(value, Mapping) and value and all(map(_samples_in, value.values())):
                groups |= {name: _samples_in(each) for name, each in value.items()}
            elif isinstance(value, Mapping) and (
                lacking := [name for name in modes if name in value and not _samples_in(value[name])]
            ):
                raise TypeError(f"the mode {lacking[0]!r} takes amp.Sample(data=...), or a list of those")
            elif own is None or (own.form != "FILE" and not isinstance(value, Mapping) and is_table(value)):
                raise TypeError(
                    f"{self._command.name}() takes events as amp.Sample(data=..., mc=...), or a list of those, "
                    f"and got {type(value).__name__}"
                )
            else:
                self.words += [self._input(value, own, "")] if own.form == "FILE" else _values(value, own)
        return groups

    def _add_samples(self, mode: str, samples: Samples, common: dict[str, Any], general: dict[str, Any]) -> None:
        """`common` are the options that the method got for every sample, and `general` its others."""
        for sample in samples:
            if twice := [name for name in sample.options if name in common or name in general]:
                raise TypeError(f"`{twice[0]}` is given both to a Sample and to {self._command.name}()")
        merged = [sample.options | common for sample in samples]
        for name in dict.fromkeys(name for own in merged for name in own):
            if not self._command.option(name).belongs_to_a_sample:
                words = [self._words_of(name, own.get(name), mode) for own in merged]
                if any(each != words[0] for each in words):
                    raise InputError(
                        f"`{name}` holds for all samples; give the same to each, or give it to {self._command.name}()"
                    )
                self.words += words[0]
        for k, own in enumerate(merged):
            self._weights_column = own.get("weights_column", general.get("weights_column", "signal"))
            _refuse_name_of_a_column(own.get("weights"))
            for name in ("weights", "tag_data"):
                require_same_order(own.get("data"), own.get(name), name)
            if len(samples) > 1 and "cut" in self._command.options:
                # A single cut would hold for all samples.
                own.setdefault("cut", "")
                if any("mc_cut" in each for each in merged):
                    own.setdefault("mc_cut", own["cut"])
            place = " ".join(filter(None, [mode, f"sample {k + 1}" * (len(samples) > 1)]))
            for name in sorted(own, key=lambda each: (each != "data", each != "mc")):
                if self._command.option(name).belongs_to_a_sample:
                    self.words += self._words_of(name, own[name], place)

    def _words_of(self, name: str, value: Any, place: str) -> list[str]:
        option = self._command.option(name)
        value = value.key if isinstance(value, Device) else value
        is_switch = isinstance(value, bool | np.bool_)
        if value is None or (is_switch and (option.is_flag or option.form.startswith("[PAIR"))):
            return [option.flag] if value else []
        if option.is_flag:
            raise TypeError(f"`{name}` takes True or False, and got {value!r:.60}")
        if (
            name == "data"
            and isinstance(value, Mapping)
            and all(_is_path(each) or is_table(each) for each in value.values())
            and "PART" in option.form
        ):
            values = [f"{part}={self._input(each, option, f'{place} {part}'.strip())}" for part, each in value.items()]
        elif "FILE" in option.form:
            values = [self._input(value, option, place)]
        elif option.form == "EXPRESSION" and not isinstance(value, str):
            raise TypeError(f"`{name}` takes one expression as text, and got {type(value).__name__}")
        else:
            values = _values(value, option)
        return [word for each in values for word in (option.flag, each)]

    def _input(self, value: Any, option: Option, place: str) -> str:
        """The name of files, or one under which an object is held. One object has one name, as one file has."""
        if _is_path(value):
            return _word(value, option)
        if isinstance(value, list | tuple) and value and all(map(_is_path, value)):
            return ",".join(_word(each, option) for each in value)
        if option.is_output:
            raise TypeError(f"`{option.name}` takes a path, and got {type(value).__name__}")
        if id(value) in self._names:
            return self._names[id(value)]
        name = f"<{option.name}{' of ' * bool(place)}{''.join(c if c.isalnum() or c in ' _' else '_' for c in place)}>"
        while name in self._names.values():
            name = name[:-1] + "_>"
        if option.name in ("from_", "efficiency", "binning", "background_histogram"):
            self.documents[name] = _document(value, option)
        else:
            columns = columns_of(value, name)
            if option.name == "weights" and len(columns) == 1 and not is_table(value):
                columns = [columns[0]._replace(name=self._weights_column)]
            self.tables[name] = columns
        self._names[id(value)] = name
        return name
