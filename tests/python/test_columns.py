"""Every kind of table gives what a file of the same numbers does, and a bad one gives an exception."""

import tracemalloc

import awkward as ak
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from conftest import model_of

import amp

PARTICLES = ("K_plus", "pi_plus", "pi_minus")
PARTS = ("E", "px", "py", "pz")


def records(frame):
    return {p: {part: frame[f"{p}_{part}"].to_numpy() for part in PARTS} for p in PARTICLES}


def awkward_records(frame):
    return ak.zip({p: ak.zip(parts) for p, parts in records(frame).items()})


def with_idle_columns(frame):
    size = len(frame)
    return frame.assign(
        when=pd.Timestamp("2020-01-01"),
        run=pd.Categorical(["a"] * size),
        hits=[list(range(k % 3)) for k in range(size)],
        root=np.arange(size) * 1j,
        half=np.zeros(size, np.float16),
    )


def unaligned(frame):
    table = np.zeros(len(frame), [("flag", "u1"), *((name, ">f8") for name in frame)])
    for name in frame:
        table[name] = frame[name]
    return table


LAYOUTS = {
    "frame": lambda f: f,
    "unnamed frame": lambda f: pd.DataFrame(f.to_numpy()),
    "nullable frame": lambda f: f.astype("Float64"),
    "Arrow frame": lambda f: f.astype("float64[pyarrow]"),
    "frame of objects": lambda f: f.astype(object),
    "frame of two levels": lambda f: pd.concat({p: pd.DataFrame(v) for p, v in records(f).items()}, axis=1),
    "idle columns": with_idle_columns,
    "dict": lambda f: {name: f[name].to_numpy() for name in f},
    "dict of series": lambda f: dict(f.items()),
    "dict of lists": lambda f: f.to_dict("list"),
    "nested dict": records,
    "rows": lambda f: np.ascontiguousarray(f.to_numpy()),
    "columns": lambda f: np.asfortranarray(f.to_numpy()),
    "backward strides": lambda f: f.to_numpy()[::-1].copy()[::-1],
    "long doubles": lambda f: f.to_numpy().astype(np.longdouble),
    "three axes": lambda f: f.to_numpy().reshape(-1, 3, 4),
    "array for each particle": lambda f: np.split(f.to_numpy(), 3, axis=1),
    "lists": lambda f: f.to_numpy().tolist(),
    "unaligned and swapped": unaligned,
    "masked, with no mask": lambda f: np.ma.masked_invalid(f.to_numpy()),
    "Arrow": lambda f: pa.table(f),
    "Arrow in chunks": lambda f: pa.concat_tables([pa.table(f)[:7], pa.table(f)[7:7], pa.table(f)[7:]]),
    "Arrow batch": lambda f: pa.RecordBatch.from_pandas(f),
    "Arrow records": lambda f: ak.to_arrow_table(awkward_records(f), extensionarray=False),
    "Arrow lists": lambda f: pa.table({part: f.filter(like=f"_{part}").to_numpy().tolist() for part in PARTS}),
    "Awkward": lambda f: ak.Array({name: f[name].to_numpy() for name in f}),
    "Awkward records": awkward_records,
    "Awkward lists": lambda f: ak.zip(
        {part: ak.Array(f.filter(like=f"_{part}").to_numpy().tolist()) for part in PARTS}
    ),
}


@pytest.fixture(scope="module")
def events(mc):
    return mc[:9000]  # several of the library's chunks


@pytest.fixture(scope="module")
def from_file(model, events, tmp_path_factory):
    path = tmp_path_factory.mktemp("events") / "events.csv"
    events.to_csv(path, index=False)
    return model.evaluate(path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_gives_what_the_file_does(model, events, from_file, layout):
    assert np.array_equal(model.evaluate(LAYOUTS[layout](events)), from_file)


def test_a_term_is_complex_and_sums_to_the_intensity(from_file):
    total = from_file["rho"] + 0.8 * np.exp(2j) * from_file["Kstar"] + 1.5 * np.exp(4j) * from_file["f0"]
    np.testing.assert_allclose(abs(total) ** 2, from_file["intensity"], rtol=1e-11)


@pytest.mark.parametrize("layout", ["frame", "rows", "dict", "unaligned and swapped", "Arrow in chunks", "Awkward"])
def test_columns_are_read_in_place(model, data, mc, layout):
    table = LAYOUTS[layout](mc)
    model.likelihood(data=data, mc=table)
    tracemalloc.start()
    before = pa.total_allocated_bytes()
    kept = model.likelihood(data=data, mc=table)
    peak = tracemalloc.get_traced_memory()[1] + pa.total_allocated_bytes() - before
    tracemalloc.stop()
    assert np.isfinite(kept(kept.start))
    assert peak < mc.to_numpy().nbytes / 6


def spoilt(frame, value, dtype=None):
    column = frame["K_plus_px"].astype(dtype or float)
    column.iloc[5] = value
    return frame.assign(K_plus_px=column)


FAULTS = {
    "NaN": (lambda f: spoilt(f, np.nan), "row 5"),
    "infinity": (lambda f: spoilt(f, np.inf), "row 5"),
    "pandas' null": (lambda f: spoilt(f, pd.NA, "Float64"), "row 5"),
    "Arrow's null": (lambda f: pa.table(spoilt(f, np.nan)), "row 5"),
    "Awkward's null": (lambda f: ak.from_arrow(pa.table(spoilt(f, np.nan))), "row 5"),
    "masked": (lambda f: np.ma.masked_equal(f.to_numpy(), f.iloc[5, 1]), "row 5"),
    "text": (lambda f: spoilt(f, "n/a", object), "row 5"),
    "complex": (lambda f: f.astype(complex), "<events>"),
    "off shell": (lambda f: spoilt(f, 5.0), "row 5"),
    "short column": (lambda f: f.to_dict("list") | {"K_plus_px": [1.0]}, "'K_plus_px' has 1 numbers"),
    "missing column": (lambda f: f.drop(columns="K_plus_px"), "<events>"),
    "twice a column": (lambda f: pd.concat([f, f["K_plus_px"] + 1], axis=1), "two columns"),
    "no rows": (lambda f: f[:0], "<events>"),
    "no columns": (lambda f: {}, "no columns"),
    "transposed": (lambda f: f.to_numpy().T, "<events>"),
    "one number": (lambda f: 3.0, "single value"),
    "an object": (lambda f: object(), "no table"),
    "ragged rows": (lambda f: [[1.0, 2.0], [1.0]], "<events>"),
    "list of frames": (lambda f: [f, f], "concatenate"),
    "series in two orders": (lambda f: dict(f.items()) | {"K_plus_px": f["K_plus_px"][::-1]}, "different indices"),
    "a histogram": (lambda f: np.histogram(f.K_plus_E), "10 and 11 rows"),
    "charges as text": (lambda f: f.assign(charge=["+", "-"] * 100), "is text"),
    "perhaps an efficiency": (lambda f: f.assign(PIDCalibEff=np.linspace(0.5, 1, len(f))), "could be the weight"),
    "perhaps a weight": (lambda f: f.assign(sw_sig=np.linspace(0, 1, len(f))), "rename={'sw_sig': 'weight'}"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_table_is_an_exception(model, data, fault):
    make, words = FAULTS[fault]
    with pytest.raises(amp.InputError) as raised:
        model.evaluate(make(data[:200]))
    assert words in str(raised.value)
    assert "--" not in str(raised.value)


def test_random_arrays_never_crash(model):
    random = np.random.default_rng(1)
    for _ in range(300):
        shape = random.integers(0, 14, random.integers(1, 4))
        dtype = np.dtype(random.choice(["f8", ">f8", "f4", "f2", "i1", ">i4", "u8", "?", "c16", "S3", "M8[s]", "V5"]))
        array = np.frombuffer(random.bytes(int(np.prod(shape)) * dtype.itemsize), dtype).reshape(shape)
        with pytest.raises(amp.InputError):
            model.evaluate(array)


def test_candidates_in_lists_get_a_note(model, data, caplog):
    rows = ak.unflatten(ak.Array(data[:30].to_dict("list")), [1, 2] * 10)
    assert len(model.evaluate(rows)) == 20
    assert "candidates" in caplog.text


def test_each_flavour_has_its_own_intensity(data):
    """Mirrored, an event of a Dalitz plot has the same terms, so only the coupling tells the flavours apart."""
    signs = np.where(np.arange(len(data)) % 3 == 0, -1, 1)
    asymmetry = {"Kstar.cp_magnitude": 0.1, "Kstar.cp_phase": 0.15}
    found = model_of("asymmetric").evaluate(data.assign(charge=signs), set=asymmetry)
    terms = model_of("decay").evaluate(data)
    coupling = 0.8 * (1 + 0.1 * signs) * np.exp(2j + 0.15j * signs)
    np.testing.assert_allclose(found["intensity"], abs(terms["rho"] + coupling * terms["Kstar"]) ** 2, rtol=1e-9)
