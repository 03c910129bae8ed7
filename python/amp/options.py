"""The commands that a model describes, and their options under Python's names."""

import difflib
import keyword
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    flag: str
    """As on the command line: "--mc-cut", or "EVENTS" for one that goes by its position."""
    form: str
    help: str
    is_flag: bool
    is_required: bool
    is_of_sample: bool

    @property
    def name(self) -> str:
        plain = self.flag.removeprefix("--").replace("-", "_").lower()
        return plain + "_" * keyword.iskeyword(plain)

    @property
    def is_positional(self) -> bool:
        return not self.flag.startswith("--")

    @property
    def is_output(self) -> bool:
        return self.name in ("out", "report", "tag_out")

    @property
    def belongs_to_a_sample(self) -> bool:
        return self.is_of_sample or self.name in ("data", "cut", "mc_cut")

    def form_in_python(self) -> str:
        """Such as {NAME: (LOW, HIGH)} for NAME[=LOW:HIGH]."""
        if self.is_flag:
            return "True"
        form = re.sub(r"(\w+)\[:(\w+)\]", r"\1|\1:\2", self.form.replace("[PART=]", "").replace("opencl[:N]", "opencl"))
        form = re.sub(r"(\w+)\[=(.*)\]", r"\1|\1=\2", form).replace("[PAIR]", "True|PAIR")
        form = re.sub(r"([A-Z]+)[:/]([A-Z]+)", r"(\1, \2)", form)
        form = re.sub(r"(\w+(?:,[\w.]+)+)", lambda names: f"[{names[1].replace(',', ', ')}]", form)
        form = re.sub(r"(\w+)=(.+)", r"{\1: \2}", form)
        return form.replace("FILE", "PATH" if self.is_output else "PATH|OBJECT").replace("|", " | ")

    def as_written(self, value: str | None) -> str:
        """With a value as the command line has it."""
        if self.is_flag:
            return f"{self.name}=True"
        if value is None:
            return f"`{self.name}`"
        if "=" in self.form and "=" in value:
            return f"{self.name}={dict(pair.partition('=')[::2] for pair in value.split(','))}"
        if "," in self.form:
            return f"{self.name}={value.split(',')}"
        return f"{self.name}={value if re.fullmatch(r'[-+.0-9]+|[A-Z]+', value) else repr(value)}"


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    writes_table: bool
    options: dict[str, Option]
    """By their names in Python."""

    @classmethod
    def described(cls, name: str, entry: Mapping[str, Any]) -> "Command":
        options = (Option(flag, **traits) for flag, traits in entry["options"].items())
        return cls(name, entry["help"], entry.get("writes_table", False), {each.name: each for each in options})

    def option(self, name: str) -> Option:
        if name not in self.options:
            hint = suggestion(name, self.options)
            if name.endswith(("weight", "weights")):
                hint = "; a column is the weight by its name 'weight', or by rename={NAME: 'weight'}"
            raise TypeError(f"{self.name}() has no option {name!r}{hint}")
        return self.options[name]


def suggestion(name: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {each!r}?" for each in difflib.get_close_matches(name, list(known), 1))


class Wording:
    """Rewrites what the library says of the command line's options in Python's terms."""

    # A word after an option is its value if it is quoted, or looks like no word of a sentence.
    _OPTION = re.compile(
        r"(?<![\w/'-])(--[a-z][a-z-]*)(?: ('[^']*'|[^\s(]*?[=,:_A-Z0-9][^\s]*?(?<![,;.:)])|self)(?=[,;.:)]*(?:\s|$)))?"
    )

    def __init__(self, commands: Iterable[Command]) -> None:
        self._options = {option.flag: option for command in commands for option in command.options.values()}
        self._options["--mode"] = Option("--mode", "NAME", "", False, False, False)

    def __call__(self, text: str) -> str:
        text = text.replace(" (--help lists the options)", "")
        text = text.replace("two numbers must follow, with ':' between them", "it takes a pair of numbers")
        text = re.sub(r"The following arguments? (?:was|were) not expected: .*?(--[a-z-]+).*", r"it takes no \1", text)
        text = re.sub(r"^--mode (\w+): ", r"mode '\1': ", text)
        return self._OPTION.sub(self._rewritten, text)

    def _rewritten(self, match: re.Match[str]) -> str:
        option = self._options.get(match[1])
        if option is None:
            return match[0]
        if option.is_flag and match[2]:
            return f"{option.as_written(None)} {self(match[2])}"
        return option.as_written(match[2].strip("'") if match[2] else None)

    def manual(self, command: Command) -> str:
        """The docstring of its method."""
        lines = [self(command.help) + ".", ""]
        for option in sorted(command.options.values(), key=lambda each: not each.is_positional):
            head = option.flag if option.is_positional else f"{option.name}={option.form_in_python()}"
            lines += [head, textwrap.indent(textwrap.fill(self(option.help), 100), "    ")]
        return "\n".join(lines)
