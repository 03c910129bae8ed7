import os
import pickle
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from conftest import CHECKOUT, model_of

import amp

CALCULATION = """#include <amp/yields.hpp>
#include "value.hpp"
int main(int argc, char** argv) {
  const amp::measurement_section twice{"measurements", "", {{"x", 2 * amp::measured(value, 0.5)}}};
  return amp::run([&] { return amp::measurement_sheet{"Twice", {twice}}; }, argc, argv);
}
"""


def libraries():
    return set(amp.cache.folder().glob("*/*.so"))


def test_the_cache_follows_headers_and_is_shared_by_processes(tmp_path, monkeypatch):
    folder = tmp_path / 'a "b" #$ü'
    folder.mkdir()
    (folder / "model.cpp").write_text(CALCULATION, "utf-8-sig", newline="\r\n")
    (folder / "value.hpp").write_text("constexpr double value = 3;")
    before = libraries()
    program = "import amp, sys; print(amp.compile(sys.argv[1]).calculate()['measurements']['x']['value'])"
    rivals = [
        subprocess.Popen([sys.executable, "-c", program, folder / "model.cpp"], stdout=subprocess.PIPE) for _ in "ab"
    ]
    assert [float(each.communicate()[0]) for each in rivals] == [6, 6]
    assert len(libraries() - before) == 1

    with monkeypatch.context() as patch:
        patch.setattr(amp.toolchain, "run", None)
        first = amp.compile(folder / "model.cpp")
    (folder / "value.hpp").write_text("constexpr double value = 4;")
    assert amp.compile(folder / "model.cpp").calculate()["measurements"]["x"]["value"] == 8
    for earlier in (first, pickle.loads(pickle.dumps(first))):
        assert earlier.calculate()["measurements"]["x"]["value"] == 6
    for library in libraries() - before:
        if library.name == first._origin.headers:
            library.unlink()
    with pytest.raises(amp.InputError, match="a header has changed"):
        pickle.loads(pickle.dumps(first))


def test_a_pickled_model_needs_its_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    masses = np.random.default_rng(1).normal(1.97, 0.01, 500)
    np.savetxt("template.csv", masses, header="m", comments="")
    model = model_of("template")
    pickled = pickle.dumps(model)
    assert pickle.loads(pickled).parameters == model.parameters
    np.savetxt("template.csv", masses + 0.01, header="m", comments="")
    for attempt in (lambda: pickle.loads(pickled), lambda: pickle.dumps(model)):
        with pytest.raises(amp.InputError, match=r"template\.csv"):
            attempt()


def test_a_compile_error_is_amps_one_line():
    source = """#include <amp/amp.hpp>
using namespace amp::particles;
const auto wrong = Kstar0_892(K_minus, pi_plus);
"""
    with pytest.raises(amp.CompileError) as raised:
        amp.compile(source)
    assert str(raised.value) == "<model>:3: this strong decay does not conserve strangeness"
    assert "static assertion" in raised.value.log


def test_programs_that_are_no_models():
    with pytest.raises(amp.CompileError, match="no main function"):
        amp.compile("int x = 1;")
    with pytest.raises(amp.InputError, match="without a call of amp::run"):
        model_of("nothing")
    with pytest.raises(amp.InputError, match="own complaint"):
        model_of("fault")
    with pytest.raises(amp.InputError, match=r"exit\(3\)"):
        model_of("exit")
    with pytest.raises(FileNotFoundError):
        amp.compile("absent.cpp")
    with pytest.raises(amp.InputError, match=r"amp\.load"):
        amp.compile("model.json")


def test_a_cache_that_others_can_write_is_refused(tmp_path, monkeypatch):
    tmp_path.chmod(0o777)
    monkeypatch.setenv("AMP_CACHE", str(tmp_path))
    with pytest.raises(PermissionError, match="AMP_CACHE"):
        model_of("decay")


def test_only_the_caches_own_old_entries_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("AMP_CACHE", str(tmp_path))
    old, new, foreign = amp.cache.entry("model", "0" * 32), amp.cache.entry("model", "1" * 32), tmp_path / "amp-model-x"
    foreign.mkdir()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    amp.cache.prune()
    assert set(tmp_path.iterdir()) == {new, foreign}


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(CHECKOUT / "examples" / "tutorial.ipynb", 4)
    nbclient.execute(notebook, cwd=tmp_path, kernel_name="python3")
    shown = {kind for cell in notebook.cells for output in cell.get("outputs", []) for kind in output.get("data", {})}
    assert {"text/html", "image/png"} <= shown
    assert amp.Result.load(tmp_path / "fit.json").converged
