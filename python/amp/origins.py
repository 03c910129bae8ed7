"""What a model is made from. It is all that a pickled model keeps, so it must give that model again or none."""

from dataclasses import dataclass, replace
from typing import Protocol

from . import _core, toolchain
from .errors import InputError
from .source import Source


class Origin(Protocol):
    def start(self) -> tuple[_core.Program, "Origin"]:
        """The program, and an origin that is bound to what this one has found."""


@dataclass(frozen=True)
class Compiled:
    source: Source
    arguments: tuple[str, ...]
    headers: str | None = None
    """The name of its library, which is a hash of the headers that it includes."""

    def start(self) -> tuple[_core.Program, Origin]:
        toolchain.offer_helpers()
        library = self.source.library(self.headers)
        if self.headers not in (None, library.name):
            raise InputError(f"{self.source.name}: a header has changed since this model was compiled")
        try:
            program = _core.start(str(library), [self.source.name, *self.arguments])
        except InputError as error:
            raise InputError(f"{self.source.name}: {error}") from None
        return program, replace(self, headers=library.name)


@dataclass(frozen=True)
class Serialised:
    path: str
    distribution: tuple[str, ...]
    """It has one name or number, or none."""

    def start(self) -> tuple[_core.Program, Origin]:
        toolchain.offer_helpers()
        try:
            return _core.start_serialised(_core.__file__, ["amp", self.path, *self.distribution]), self
        except InputError as error:
            raise InputError(str(error).replace("--distribution", "`distribution`")) from None
