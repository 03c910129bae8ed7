"""The time and the memory that compiling a model takes: after an edit, and header-only."""

import json
import shlex
from itertools import cycle, islice
from pathlib import Path

from process import run
from report import Report, duration, table
from workloads import BUILD, EXAMPLE, SCRATCH

TERM_COUNTS = (8, 40)

_PIPI, _KPI = ("pi_plus, pi_minus", "K_plus"), ("K_plus, pi_minus", "pi_plus")
_STATES = [
    ("rho0_770[gounaris_sakurai]", _PIPI),
    ("Kstar0_892", _KPI),
    ("f0_500[bugg]", _PIPI),
    ('f0_980[flatte(0.965, param("g_pipi", 0.165) * phase_space(pi_plus, pi_minus))]', _PIPI),
    ("f2_1270", _PIPI),
    ("K0star0_1430[lass]", _KPI),
    ("f0_1370", _PIPI),
    ("K2star0_1430", _KPI),
    ("rho0_1450[gounaris_sakurai]", _PIPI),
    ("Kstar0_1410", _KPI),
    ("f0_1500", _PIPI),
    ("f2_prime_1525", _PIPI),
    ("Kstar0_1680", _KPI),
    ("rho0_1700[gounaris_sakurai]", _PIPI),
    ("omega_782", _PIPI),
    ("K0star0_700", _KPI),
    ("f0_1710", _PIPI),
    ("omega_1420", _PIPI),
    ("K0star0_1950", _KPI),
    ("f0_2020", _PIPI),
]


_RUN = ("amp", "return run(model, argc, argv);")
_BOUND = ("language", "return model.bind().intensity(*reinterpret_cast<double(*)[3][4]>(argv)) > argc;")
_FIT = ("fit", "return fit(model, {sample{.data = event_file(argv[1]), .mc = event_file(argv[argc - 1])}}).converged;")
_HEADER_ONLY = {"bound, 5 terms": (5, _BOUND), "bound, 40 terms": (40, _BOUND), "fit": (8, _FIT), "run": (8, _RUN)}


def model_source(term_count: int, header: str, call: str) -> str:
    """Past the end of the list, the states come again under new names."""
    terms = "\n    + ".join(
        f'coupling(1, 0){"" if index else ".fixed()"} * Ds({state}({daughters}).named("term{index}"), {bachelor})'
        for index, (state, (daughters, bachelor)) in enumerate(islice(cycle(_STATES), term_count))
    )
    return f"""#include <amp/{header}.hpp>
using namespace amp;
using namespace amp::particles;
int main(int argc, char** argv) {{
  constexpr auto Ds = channel(Ds_plus).to(K_plus, pi_plus, pi_minus);
  const auto model = {terms};
  {call}
}}
"""


def example_compiler() -> list[str]:
    """The compiler and the flags of the example, without its launcher and its files."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    commands = [shlex.split(entry["command"]) for entry in entries]
    words = next(words for words in commands if f"/{EXAMPLE.name}.dir/" in words[words.index("-o") + 1])
    return [word for word in words[: words.index("-o")] if Path(word).name != "ccache"]


def _cost(compiler: list[str], text: str) -> dict[str, float]:
    source = SCRATCH / "compiled_model.cpp"
    source.write_text(text)
    command = [*compiler, "-o", str(source.with_suffix(".o")), "-c", str(source)]
    finished = run(command, folder=BUILD, environment={"CCACHE_DISABLE": "1"})
    return {"seconds": finished.seconds, "peak_mb": finished.peak_mb}


def measure() -> Report:
    report = Report("Compiling a model")
    compiler = example_compiler()
    for count in TERM_COUNTS:
        report.figures[f"after an edit, {count} terms"] = _cost(compiler, model_source(count, *_RUN))
    alone = [word for word in compiler if word not in ("-DAMP_COMPILED", "-include") and "cmake_pch" not in word]
    for name, (count, use) in _HEADER_ONLY.items():
        report.figures[f"header-only: {name}"] = _cost(alone, model_source(count, *use))
    rows = [[name, duration(cost["seconds"]), cost["peak_mb"]] for name, cost in report.figures.items()]
    report.paragraphs.append(table(["", "time", "peak MB"], rows))
    return report
