"""The commands as methods, for each kind of model."""

import _thread
import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import CHECKOUT, SHARED, model_of

import amp


def without_provenance(text):
    content = json.loads(text)
    for each in content["samples"]:
        del each["data"], each["mc"]
    return {key: value for key, value in content.items() if key not in ("inputs", "arguments")}


@pytest.mark.skipif(
    "AMP_DS_PROGRAM" not in os.environ or not SHARED.exists(), reason="needs the example and its samples"
)
def test_frames_give_the_command_lines_result(tmp_path):
    folder = SHARED / "reference" / "ds_to_kpipi"
    words, samples = [], []
    for k, purity in enumerate([0.95, 0.9, 0.85], 1):
        files = [folder / f"{name}_{k}.csv" for name in ("data", "mc")]
        words += ["--data", files[0], "--mc", files[1], "--purity", str(purity)]
        samples.append(
            amp.Sample(*(pd.DataFrame(np.genfromtxt(f, delimiter=",", names=True)) for f in files), purity=purity)
        )
    subprocess.run([os.environ["AMP_DS_PROGRAM"], "fit", *words, "--out", tmp_path / "line.json"], check=True)
    amp.compile(CHECKOUT / "examples" / "ds_to_kpipi.cpp").fit(samples).save(tmp_path / "python.json")
    assert without_provenance((tmp_path / "python.json").read_text()) == without_provenance(
        (tmp_path / "line.json").read_text()
    )


def test_a_fit_finds_the_truth_from_afar(model, sample):
    found = model.fit(sample, set={"Kstar.magnitude": 3, "Kstar.phase": 0, "f0.magnitude": 0.2, "f0.phase": 1})
    for name, truth in {"Kstar.magnitude": 0.8, "Kstar.phase": 2, "f0.magnitude": 1.5, "f0.phase": 4}.items():
        assert abs(found.values[name] - truth) < 3.5 * found.errors[name] < 0.5


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"fix": "f0.phase"}, "--fix f0.phase"),
        ({"fix": ["f0.phase", "f0.magnitude"]}, "--fix f0.phase --fix f0.magnitude"),
        ({"fix": {"f0.phase": -np.float32(2), "f0.magnitude": None}}, "--fix f0.phase=-2.0 --fix f0.magnitude"),
        ({"set": pd.Series({"f0.phase": 0.1 + 0.2})}, "--set f0.phase=0.30000000000000004"),
        ({"float": {"rho.mass": (0.7, None)}}, "--float rho.mass=0.7:"),
        ({"constrain": {"rho.mass": (0.775, 0.01)}}, "--constrain rho.mass=0.775:0.01"),
        ({"group": {"both": ["rho", "f0"]}}, "--group both=rho,f0"),
        ({"without": ["f0"], "with_": "f0"}, "--without f0 --with f0"),
        ({"goodness": True, "asymmetric": False, "draws": None}, "--goodness"),
        ({"purity": (0.9, 0.1), "flat_background": True}, "--purity 0.9:0.1"),
        ({"veto": {"m23": (0.48, 0.51)}}, "--veto m23=0.48:0.51"),
        ({"veto": {"m23": [(0.4, 0.5), (0.6, 0.7)]}}, "--veto m23=0.4:0.5 --veto m23=0.6:0.7"),
        ({"cut": "-m23 < -0.4"}, "--cut -m23 < -0.4"),
    ],
)
def test_options_become_the_command_lines(model, sample, options, words):
    assert words in " ".join(model.fit(sample, starts=1, **options).arguments)


def test_each_sample_keeps_its_own_options(model, data, mc):
    first, second = data[:1500], data[1500:]
    samples = [amp.Sample(first, mc), amp.Sample(second, mc, cut="K_plus_pz > 0", purity=0.9, conjugate=True)]
    found = model.fit(samples, flat_background=True).to_frame("samples")
    assert list(found.events) == [1500, (second.K_plus_pz > 0).sum()]
    assert list(found.mc_events) == [len(mc), (mc.K_plus_pz > 0).sum()]
    assert list(found.purity) == [1, 0.9]
    assert list(found.conjugate) == [False, True]


def test_weights_go_by_position(model, data, mc):
    weights = pd.Series(np.linspace(0.5, 1.5, len(data)), name="any")
    expected = model.fit(data=data.assign(weight=weights), mc=mc).nll
    assert model.fit(data=data, mc=mc, weights=weights).nll == expected
    assert model.fit(amp.Sample(data, mc, weights=weights.to_numpy())).nll == expected
    for rows, others in ((data, weights[::-1]), (data[::-1], weights), (data[:-1], weights[1:])):
        with pytest.raises(amp.InputError, match="different indices"):
            model.fit(data=rows, mc=mc, weights=others)


def test_weights_follow_a_cut(model, data, mc, tmp_path):
    weights = np.linspace(0.5, 1.5, len(data))
    expected = model.fit(data=data.assign(weight=weights), mc=mc, cut="K_plus_pz > 0").nll
    (tmp_path / "data.csv").write_text("# simulated\n" + data.to_csv(index=False))
    for events in (data, tmp_path / "data.csv"):
        for own in (weights, weights[data.K_plus_pz > 0]):
            assert model.fit(data=events, mc=mc, weights=own, cut="K_plus_pz > 0").nll == expected
    with pytest.raises(amp.InputError, match="same cuts"):
        model.fit(data=data, mc=mc, weights=weights[1:], cut="K_plus_pz > 0")


def test_a_map_may_be_a_dict(model, data, tmp_path):
    efficiency = {"axes": [{"variable": "s23", "edges": np.linspace(0, 2.3, 4)}], "values": np.array([1, 0.8, 0.5])}
    (tmp_path / "map.json").write_text(json.dumps(efficiency, default=list))
    expected = model.fit(data=data, efficiency=tmp_path / "map.json").nll
    assert model.fit(data=data, efficiency=efficiency).nll == expected != model.fit(data=data, efficiency="flat").nll


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda m, d, mc: m.fit(data=d), amp.InputError, "each `data` needs one `mc`, or else an `efficiency`"),
        (lambda m, d, mc: m.fit(), amp.InputError, "`data` is required"),
        (lambda m, d, mc: m.fit(d), TypeError, "amp.Sample(data=..., mc=...)"),
        (lambda m, d, mc: m.toys(3, d), TypeError, "amp.Sample(data=..., mc=...)"),
        (lambda m, d, mc: m.fit(amp.Sample(d, mc, purrity=1)), TypeError, "did you mean 'purity'?"),
        (lambda m, d, mc: m.fit(amp.Sample(d, mc, purity=1), purity=1), TypeError, "both"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, goodness="no"), TypeError, "True or False"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, cut=d.K_plus_E > 1), TypeError, "as text"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, starts=0), amp.InputError, "starts"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, fix="f0.phaze"), amp.InputError, "f0.phase"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, from_={"f0.phase": 1}), TypeError, "`set` takes values"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, weights_column="s"), amp.InputError, "rename={'s': 'weight'}"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, weights="s"), amp.InputError, "rename={'s': 'weight'}"),
        (lambda m, d, mc: m.fit(data=d, mc=mc, mc_weights=1), TypeError, "rename="),
        (lambda m, d, mc: m.fit(data=d, mc=mc, float={"rho.mass": 0.7}), amp.InputError, "a pair"),
        (lambda m, d, mc: m.fit(data=d, efficiency={"values": np.array([np.nan])}), amp.InputError, "empty bin"),
        (lambda m, d, mc: m.evaluate(d.assign(n=2**60 + 1), cut="n % 2 == 0"), amp.InputError, "2^53"),
        (lambda m, d, mc: m.evaluate(d.assign(n=True), cut="~n"), amp.InputError, "write !"),
        (lambda m, d, mc: m.fit(data=d, efficiency={"axes": 3}), amp.InputError, "<efficiency>"),
        (lambda m, d, mc: m.fit(data=d, mc=d), amp.InputError, "<data>"),
        (lambda m, d, mc: m.fit([amp.Sample(d, mc), amp.Sample(d, mc)]), amp.InputError, "allow_repeats=True"),
        (lambda m, d, mc: m.fit([amp.Sample(d, efficiency="flat"), amp.Sample(mc)]), amp.InputError, "all samples"),
        (lambda m, d, mc: m.fit({"a": amp.Sample(d, mc)}), TypeError, "joint fit"),
        (lambda m, d, mc: m.fit(data="a\0b", mc=mc), amp.InputError, "null"),
        (lambda m, d, mc: m.fitt(), AttributeError, "did you mean 'fit'?"),
    ],
)
def test_a_mistake_is_named_in_pythons_terms(model, data, mc, call, kind, words):
    with pytest.raises(kind) as raised:
        call(model, data, mc)
    assert words in str(raised.value)
    assert "--" not in str(raised.value)


def test_help_is_in_pythons_terms(model):
    for line in ("float=NAME | {NAME: (LOW, HIGH)}", "purity=P | (P, ERROR) | free", "group={NAME: [TERM, TERM]}"):
        assert line in model.fit.__doc__
    assert "--" not in model.fit.__doc__


def test_notes_are_logged(model, data, caplog):
    model.evaluate(data * 1000)
    assert "MeV" in caplog.text


def test_a_fit_that_fails_warns(model, sample):
    with pytest.warns(amp.ConvergenceWarning, match="do not determine f0.phase"):
        assert not model.fit(sample, fix={"f0.magnitude": 0}, starts=1).converged


def test_studies(model, sample, result):
    scan = model.scan({"f0.phase": (3.9, 4.1)}, sample, points=3).to_frame("scan")
    variances = (result.errors["f0.phase"] / result.parameters["f0.phase"]["error"]) ** 2
    for phase, rise in zip(scan["f0.phase"], scan.delta_nll * variances, strict=True):
        assert model.fit(sample, fix={"f0.phase": phase}).nll - result.nll == pytest.approx(rise, abs=1e-3)
    without = model.fit(sample, without="f0").nll - result.nll
    assert model.significance("f0", [sample])["significance_fits"]["f0"]["delta_nll"] == pytest.approx(
        without, abs=1e-3
    )
    toys = model.toys(8, sample, from_=result).to_frame("toys", "parameters")
    assert toys.truth["f0.phase"] == result.values["f0.phase"]


def test_shards_of_files_merge(model, data, mc, tmp_path):
    files = {"data": tmp_path / "data.npy", "mc": tmp_path / "mc.npy"}
    np.save(files["data"], data.to_records(index=False))
    np.save(files["mc"], mc.to_records(index=False))
    shards = [tmp_path / f"{k}.json" for k in (1, 2)]
    for k, out in enumerate(shards, 1):
        model.toys(4, **files, shard=(k, 2), out=out)
    assert model.merge(shards)["toys"] == model.toys(4, **files)["toys"]
    with pytest.raises(amp.InputError, match="paths"):
        model.toys(4, data=data, mc=mc, shard=(1, 2), out=shards[0])


@pytest.mark.parametrize("kind", ["parquet", "root"])
def test_the_package_finds_its_helpers(model, kind, tmp_path):
    if not (Path(amp.__file__).parent / "toolkit" / f"amp-{kind}").exists():
        pytest.skip(f"built without {kind}")
    model.generate(50, out=tmp_path / f"events.{kind}")
    assert np.array_equal(model.evaluate(tmp_path / f"events.{kind}"), model.evaluate(model.generate(50)))


def test_a_yield_fit_and_its_sweights():
    random = np.random.default_rng(3)
    masses = np.concatenate([random.normal(1.965, 0.01, 2000), random.uniform(1.9, 2.04, 1500)])
    model = model_of("spectrum")
    found = model.fit(data=pd.DataFrame({"m": masses}))
    assert abs(found.values["left_signal"] - 2000) < 3 * found.errors["left_signal"] < 200
    assert model.fit(data=masses).nll == found.nll
    assert model.sweights(data=masses)["left_signal"].sum() == pytest.approx(found.values["left_signal"], rel=1e-4)


def test_parts_go_by_name_or_in_order():
    model = model_of("spectra")
    parts = model.generate()
    by_name = model.fit(data={"right": parts["right"], "left": parts["left"]})
    assert by_name.nll == model.fit([amp.Sample(parts["left"]), amp.Sample(parts["right"])]).nll
    assert by_name.values["right_signal"] + by_name.values["right_flat"] == pytest.approx(len(parts["right"]), rel=1e-3)


def test_a_joint_fit_is_the_sum_of_its_modes(sample, result):
    joint = model_of("joint")
    masses = joint.generate(mode="mass")
    found = joint.fit({"dalitz": sample, "mass": amp.Sample(masses)})
    assert found.nll == pytest.approx(result.nll + model_of("spectrum").fit(data=masses).nll, abs=1e-3)
    assert found.to_frame("modes", "dalitz", "fractions").value["rho"] == pytest.approx(
        result.fractions["rho"]["value"], abs=1e-4
    )
    with pytest.raises(TypeError, match="dalitz, mass"):
        joint.fit(sample)
    with pytest.raises(TypeError, match="the mode 'mass'"):
        joint.fit({"dalitz": sample, "mass": masses})
    with pytest.raises(amp.InputError, match="takes no `mc`"):
        joint.fit({"dalitz": sample, "mass": amp.Sample(masses, masses)})


@pytest.fixture
def heeded_interrupts():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


def test_an_interrupt_stops_long_work_while_python_goes_on(model, sample, result, heeded_interrupts):
    seen = []

    def interrupt_once_it_runs():
        while not any(stage == "toys" for stage, *_ in seen):
            time.sleep(0.01)
        _thread.interrupt_main()

    threading.Thread(target=interrupt_once_it_runs, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.toys(1_000_000, sample, progress=lambda *state: seen.append(state))
    assert seen[-1][2] == 1_000_000
    assert model.fit(sample).json == result.json


def test_threads_share_a_model(model, sample, result):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: model.fit(sample).json, range(8))) == {result.json}
