import json
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest

import amp


def test_frames_hold_the_numbers_of_the_json(result):
    assert result.to_frame().value.to_dict() == result.values
    assert result.to_frame("fractions").value.sum() + result.to_frame("interference").value.sum() == pytest.approx(1)
    covariance = result.to_frame("covariance")
    assert np.sqrt(np.diag(covariance)) == pytest.approx([result.errors[name] for name in covariance])
    assert np.diag(result.to_frame("correlation")) == pytest.approx(1)


def test_it_is_saved_loaded_and_pickled(model, result, tmp_path):
    result.save(tmp_path / "fit.json")
    assert json.loads((tmp_path / "fit.json").read_text())["nll"] == result.nll
    for again in (amp.Result.load(tmp_path / "fit.json"), pickle.loads(pickle.dumps(result))):
        assert again.json == result.json
        assert model.fractions(from_=again).values == result.values
        again.save(tmp_path / "again.json")
        assert (tmp_path / "again.json").read_text() == result.json
    assert repr(result.without_events()) == repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert pickle.loads(pickle.dumps(model)).describe().json == model.describe().json


@pytest.mark.parametrize("text", ["", "[1]", '{"format": 2}', "[" * 100_000, "\xff"])
def test_other_files_are_no_results(text, tmp_path):
    (tmp_path / "bad.json").write_text(text, "latin-1")
    with pytest.raises(amp.InputError, match=r"bad\.json"):
        amp.Result.load(tmp_path / "bad.json")


def test_it_does_not_overwrite_an_input(model, sample, result, tmp_path):
    result.save(tmp_path / "fit.json")
    with pytest.raises(amp.InputError, match="overwrite"):
        model.fit(sample, from_=tmp_path / "fit.json").save(tmp_path / "fit.json")


def test_text_stays_text_in_a_notebook_and_a_plot(model, sample):
    found = model.fit(sample, group={"<b>$\\x$": ["rho", "f0"]})
    assert "<table" in found._repr_html_()
    assert "<b>" not in found._repr_html_()
    found.plot("m23").figure.canvas.draw()


def test_a_projection_has_the_datas_counts_in_its_own_units(data, result):
    _, axes = plt.subplots()
    result.plot("m23", axes)
    E, px, py, pz = (data[f"pi_plus_{part}"] + data[f"pi_minus_{part}"] for part in ("E", "px", "py", "pz"))  # noqa: N806
    masses = np.sqrt(E**2 - px**2 - py**2 - pz**2)
    points = np.concatenate([line.get_xydata() for line in axes.lines if line.get_marker() == "o"])
    half = np.diff(points[:, 0]).min() / 2
    assert points[:, 1] == pytest.approx([(abs(masses - x) < half).sum() for x in points[:, 0]])
    assert "fit" in axes.get_legend_handles_labels()[1]


def test_every_figure_is_drawn_and_the_report_written(result, tmp_path):
    assert {"m12", "dalitz_pulls", "correlations"} <= set(result.figures)
    for name in result.figures:
        result.plot(name).figure.canvas.draw()
    plt.close("all")
    result.report(tmp_path / "fit.html")
    assert "<svg" in (tmp_path / "fit.html").read_text()
    assert "Goodness" in (tmp_path / "fit.html").read_text()


def test_events_that_have_changed_are_not_plotted(model, data, mc):
    events = data.to_numpy(copy=True)
    found = model.fit(data=events, mc=mc)
    events[:] = mc.to_numpy()[: len(events)]
    with pytest.raises(amp.InputError, match="<data> has changed"):
        found.plot("m12")
