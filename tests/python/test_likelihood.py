import gc
import multiprocessing
import os

import iminuit
import numpy as np
import pandas as pd
import pytest
import scipy.optimize
from conftest import model_of

import amp


@pytest.fixture(scope="module")
def nll(model, sample):
    return model.likelihood(sample, float={"Kstar.mass": (0.8, 1.0), "Kstar.width": (0.01, 0.2)})


def test_it_is_the_sum_over_events(model, data, mc, nll):
    x = nll.start * 1.03
    at = dict(zip(nll.names, x, strict=True))
    mean = model.evaluate(mc, set=at)["intensity"].mean()
    assert nll(x) == pytest.approx(-np.log(model.evaluate(data, set=at)["intensity"] / mean).sum(), abs=1e-4)
    assert nll(x) == nll(*x) == nll(list(x)) == nll(np.repeat(x, 2)[::2]) == nll.value_and_grad(x)[0]


def test_it_takes_values_by_name(nll):
    named = pd.Series(nll.start, nll.names)
    assert (
        nll(named.sort_index())
        == nll(named.to_dict() | {"other": 1})
        == nll(named.reset_index(drop=True))
        == nll(nll.start)
    )
    with pytest.raises(KeyError):
        nll(named[1:])


def test_it_goes_to_a_pool(nll):
    points = [nll.start * (1 + 0.001 * k) for k in range(6)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(nll, points) == pytest.approx([nll(x) for x in points], abs=1e-3)


def test_derivatives_are_those_of_differences(nll):
    x, steps = nll.start * 1.01, 1e-6 * np.eye(len(nll.start))
    np.testing.assert_allclose(nll.grad(x), [(nll(x + h) - nll(x - h)) / 2e-6 for h in steps], rtol=1e-4)
    np.testing.assert_allclose(
        nll.hess(x), [(nll.grad(x + h) - nll.grad(x - h)) / 2e-6 for h in steps], rtol=1e-4, atol=1e-2
    )


def assert_minuit_agrees(nll, found):
    errors = np.array([found.errors[name] for name in nll.names])
    minuit = iminuit.Minuit(nll, *(nll.start - 5 * errors))
    minuit.tol = 1e-4
    minuit.migrad().hesse()
    assert minuit.valid
    assert minuit.ngrad > 0
    for name in nll.names:
        assert minuit.values[name] == pytest.approx(found.values[name], abs=0.01 * found.errors[name])
    return minuit


def test_minuit_and_scipy_find_amps_minimum(model, sample, nll):
    found = model.fit(sample, float={"Kstar.mass": (0.8, 1.0), "Kstar.width": (0.01, 0.2)})
    minuit = assert_minuit_agrees(nll, found)
    assert minuit.limits["Kstar.mass"] == (0.8, 1.0)
    assert minuit.fval == pytest.approx(found.nll, abs=1e-4)
    for name in nll.names:
        assert minuit.errors[name] == pytest.approx(found.parameters[name]["error"], rel=0.02)
    newton = scipy.optimize.minimize(nll, nll.start, jac=nll.grad, hess=nll.hess, method="trust-exact")
    assert newton.fun == pytest.approx(found.nll, abs=1e-4)


def test_a_correction_that_follows_the_minimum_is_set(model, mc):
    events = model.generate(2000, purity=0.5, flat_background=True, seed=5)
    sample = amp.Sample(events, mc, purity="free", background_sample=model.generate(200, flat=True, seed=6))
    assert_minuit_agrees(model.likelihood(sample), model.fit(sample))


def test_a_yield_fit_has_one_too():
    model = model_of("spectrum")
    masses = model.generate()
    assert_minuit_agrees(model.likelihood(data=masses), model.fit(data=masses))


def test_bad_points(nll):
    before = nll(nll.start)
    for bad in (np.nan, np.inf):
        assert np.isnan(nll(nll.start * bad))
        assert np.isnan(nll.hess(nll.start * bad)).all()
    for far in (0, -1, 1e300, 1e-300):
        assert nll.hess(nll.start * far).shape == (6, 6)
    with pytest.raises(ValueError, match="6 parameters, and got 2"):
        nll([1, 2])
    for bad in ("abcdef", None, np.ones((6, 6))):
        with pytest.raises(TypeError):
            nll(bad)
    assert nll(nll.start) == pytest.approx(before, abs=1e-4)


def test_it_outlives_its_model_and_its_arrays(model, data, mc, sample):
    nll = model_of("decay").likelihood(data=data.copy(), mc=mc.copy())
    gc.collect()
    assert nll(nll.start) == model.likelihood(sample)(nll.start)


def test_it_gives_no_blind_value_away(model, sample):
    with pytest.raises(amp.InputError, match="unblind=True"):
        model.likelihood(sample, blind={"f0.phase": 0.3}, phrase="a long enough phrase")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_fits_and_does_not_hang(model, sample, result, nll):
    if (child := os.fork()) == 0:
        try:
            nll(nll.start)
        except RuntimeError:
            os._exit(int(model.fit(sample).nll != result.nll))
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0


def test_a_device_gives_the_same(model, sample, result):
    try:
        key = amp.devices()[0].key
    except (amp.InputError, IndexError):
        pytest.skip("there is no OpenCL device")
    on_cpu, on_device = model.likelihood(sample), model.likelihood(sample, device=amp.devices()[0])
    np.testing.assert_allclose(on_device.grad(on_cpu.start), on_cpu.grad(on_cpu.start), rtol=1e-10)
    found = model.fit(sample, device="opencl")
    assert found.nll == pytest.approx(result.nll, abs=1e-5)
    assert key in found.notes[0]
    with multiprocessing.get_context("fork").Pool(1) as pool, pytest.raises(amp.InputError, match="spawn"):
        pool.apply_async(amp.devices).get(60)
