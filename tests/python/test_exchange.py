import json
import pickle

import numpy as np
import pytest
from conftest import CHECKOUT, SHARED

import amp

PUBLISHED = SHARED / "outside" / "serialised"


@pytest.fixture(scope="module")
def exported(model, result, tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "model.json"
    model.export(from_=result, out=path)
    return path


def test_a_model_that_is_written_and_loaded_has_the_same_intensity_and_minimum(
    model, result, sample, mc, exported, monkeypatch
):
    monkeypatch.setattr(amp.toolchain, "run", None)
    loaded = pickle.loads(pickle.dumps(amp.load(exported)))
    np.testing.assert_allclose(
        loaded.evaluate(mc)["intensity"], model.evaluate(mc, from_=result)["intensity"], rtol=1e-12
    )
    assert loaded.fit(sample).nll == pytest.approx(result.nll, abs=1e-4)


def test_a_result_is_no_model(result, tmp_path):
    result.save(tmp_path / "fit.json")
    with pytest.raises(amp.InputError, match="it is a result"):
        amp.load(tmp_path / "fit.json")


def test_bad_files_are_exceptions(exported, tmp_path):
    text = exported.read_text()
    changed = json.loads(text)
    changed["distributions"][0]["decay_description"]["chains"][0]["weight"] = "7 + 0i"
    for bad in (text[:500], "[" * 100_000, "", json.dumps(changed)):
        (tmp_path / "bad.json").write_text(bad)
        with pytest.raises(amp.InputError, match=r"bad\.json"):
            amp.load(tmp_path / "bad.json")


@pytest.mark.skipif(not PUBLISHED.exists(), reason="needs the published models")
def test_a_distribution_is_chosen():
    path = PUBLISHED / "x2pipipi-compass-1391643.json"
    with pytest.raises(amp.InputError, match="distribution") as raised:
        amp.load(path)
    assert "--" not in str(raised.value)
    assert amp.load(path, 2).describe().terms != amp.load(path, 3).describe().terms


def test_ampgens_options_become_source(tmp_path):
    folder = CHECKOUT / "tests" / "ampgen"
    source = amp.from_ampgen(folder / "three_bodies.opt", folder / "particles.csv")
    assert source == (folder / "three_bodies.converted").read_text()
    (tmp_path / "bare.opt").write_text("")
    with pytest.raises(amp.InputError, match="EventType") as raised:
        amp.from_ampgen(tmp_path / "bare.opt", folder / "particles.csv")
    assert "--" not in str(raised.value)
