"""A model, whose methods are the commands of its program."""

import functools
import json
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

from . import _core
from .call import Call, Progress
from .errors import ConvergenceWarning, InputError, logger
from .files import FileStates
from .likelihood import Likelihood
from .options import Command, Wording, suggestion
from .origins import Compiled, Origin, Serialised
from .request import Request
from .result import Result
from .source import Source
from .tables import Table, tables_in

Outcome_co = TypeVar("Outcome_co", covariant=True)


class Method(Protocol[Outcome_co]):
    def __call__(self, *arguments: Any, progress: Progress = True, **options: Any) -> Outcome_co: ...


class Model:
    """What `compile` and `load` give. It never changes: options such as `fix` and `from_` hold for one call.

    Each command of the model's program is a method, and its options are keywords: see `help(model.fit)`.
    """

    describe: Method[Result]
    fractions: Method[Result]
    fit: Method[Result]
    significance: Method[Result]
    compare: Method[Result]
    limit: Method[Result]
    scan: Method[Result]
    toys: Method[Result]
    systematics: Method[Result]
    analyse: Method[Result]
    evaluate: Method[Table]
    generate: Method[Any]
    likelihood: Method[Likelihood]

    def __init__(self, origin: Origin) -> None:
        self._program, self._origin = origin.start()
        described = json.loads(self._program.description())
        self._files = FileStates(described["files"])
        self.title: str = described["title"]
        self.modes: list[str] = described["modes"]
        """Those of a joint fit."""
        self._commands = {
            "evaluate" if name == "eval" else name: Command.described(name, entry)
            for name, entry in described["commands"].items()
        }
        self._wording = Wording(self._commands.values())
        for note in described["notes"]:
            logger.warning("Note: %s.", self._wording(note))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._origin, self._files.checksums())

    @property
    def parameters(self) -> dict[str, float]:
        """Their values as the model declares them."""
        return self.describe().values

    def __repr__(self) -> str:
        return f"<amp.Model: {self.title}>"

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._commands]

    def __getattr__(self, name: str) -> Method[Any]:
        commands = vars(self).get("_commands", {})
        if name not in commands:
            raise AttributeError(f"this model has no command {name!r}{suggestion(name, commands)}")
        command = commands[name]

        def method(*arguments: Any, progress: Progress = True, **options: Any) -> Any:
            return self._run(command, arguments, options, progress)

        method.__name__ = method.__qualname__ = name
        method.__doc__ = self._wording.manual(command)
        vars(self)[name] = method
        return method

    def _run(self, command: Command, arguments: Sequence[Any], options: dict[str, Any], progress: Progress) -> Any:
        options = dict(options)
        gives_tables = command.writes_table and options.get("out") is None
        if gives_tables:
            options["out"] = "<out>"
            if options.get("tag_out") is True:
                options["tag_out"] = "<tags>"
        call = Call(self._program, Request(command, self.modes, arguments, options), self._wording, progress)
        converged = call.run()
        if command.name == "likelihood":
            return Likelihood(call, functools.partial(_likelihood_of, self, arguments, options))
        written = call.native.take_written()
        if written:
            return tables_in(written)
        result = Result.of(call)
        if not converged:
            reason = result.get("verdict") or "a refit has not converged; the result says which"
            if gives_tables:
                raise InputError(f"{command.name}() needs a fit that converges: {self._wording(reason)}")
            warnings.warn(self._wording(reason), ConvergenceWarning, stacklevel=3)
        return result


def _likelihood_of(model: Model, arguments: Sequence[Any], options: dict[str, Any]) -> Likelihood:
    return model.likelihood(*arguments, progress=False, **options)


def _unpickled(origin: Origin, checksums: dict[str, str]) -> Model:
    model = Model(origin)
    if differing := sorted(model._files.checksums().items() ^ checksums.items()):
        raise InputError(f"{differing[0][0]} is not the file that this model was made from")
    return model


def _words(words: Sequence[str], name: str) -> tuple[str, ...]:
    if isinstance(words, str):
        raise TypeError(f"`{name}` takes a list of words")
    return tuple(os.fspath(word) for word in words)


def compile(source: str | os.PathLike[str], *, flags: Sequence[str] = (), arguments: Sequence[str] = ()) -> Model:
    """The model of a C++ file, or of C++ text, whose `main` calls `run`. It is compiled unless the cache has it.

    `flags` go to the compiler and the linker, and `arguments` to `main`.
    """
    if isinstance(source, str) and ("\n" in source or (";" in source and not os.path.exists(source))):  # noqa: PTH110
        code = Source(source.encode(), "<model>", Path.cwd(), _words(flags, "flags"))
    else:
        path = Path(source).absolute()
        if reader := {".json": "amp.load", ".opt": "amp.from_ampgen"}.get(path.suffix.lower()):
            raise InputError(f"{source} is no C++ file; {reader} reads such models")
        code = Source(path.read_bytes(), str(path), path.parent, _words(flags, "flags"))
    return Model(Compiled(code, _words(arguments, "arguments")))


def load(path: str | os.PathLike[str], distribution: str | int | None = None) -> Model:
    """The model of a file in the amplitude-serialization format, whose checksums must hold. It needs no compiler.

    Of several distributions one is chosen by its name, or by its number from 1.
    """
    return Model(Serialised(str(Path(path).resolve(strict=True)), () if distribution is None else (str(distribution),)))


def from_ampgen(
    options: str | os.PathLike[str], particles: str | os.PathLike[str] = "", *, event_type: str = ""
) -> str:
    """The C++ source of the model in AmpGen's options, for `compile` or for a file.

    `particles` is AmpGen's mass_width.csv. `event_type`, such as "D0 K- pi+ pi0", replaces the options' own.
    """
    try:
        source, notes = _core.source_from_ampgen(os.fspath(options), os.fspath(particles), event_type)
    except InputError as error:
        raise InputError(
            str(error).replace("--particles", "`particles`").replace("--event-type", "`event_type`")
        ) from None
    for note in notes:
        logger.warning("Note: %s.", note)
    return source
