import os
from pathlib import Path

import pandas as pd
import pytest

import amp

HERE = Path(__file__).parent
CHECKOUT = HERE.parents[1]
SHARED = Path(os.environ.get("AMP_SHARED_DIR", CHECKOUT.parent / "shared"))


def model_of(kind):
    return amp.compile(HERE / "kinds.cpp", arguments=[kind])


@pytest.fixture(scope="session")
def model():
    return model_of("decay")


@pytest.fixture(scope="session")
def data(model):
    return pd.DataFrame(model.generate(3000, seed=1))


@pytest.fixture(scope="session")
def mc(model):
    return pd.DataFrame(model.generate(30000, flat=True, seed=2))


@pytest.fixture(scope="session")
def sample(data, mc):
    return amp.Sample(data, mc)


@pytest.fixture(scope="session")
def result(model, sample):
    return model.fit(sample)
