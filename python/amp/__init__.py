"""Amplitude analysis of particle decays. The model is a C++ file, and its commands are methods:

model = amp.compile("model.cpp")
result = model.fit([amp.Sample(data=frame, mc=arrays, purity=0.95)])
result.save("fit.json")
"""

import sys

from ._core import version as __version__
from .device import devices
from .errors import CompileError, ConvergenceWarning, InputError
from .likelihood import Likelihood
from .magic import load_ipython_extension
from .model import Model, compile, from_ampgen, load
from .result import Result
from .sample import Sample

__all__ = [
    "CompileError",
    "ConvergenceWarning",
    "InputError",
    "Likelihood",
    "Model",
    "Result",
    "Sample",
    "__version__",
    "compile",
    "devices",
    "from_ampgen",
    "load",
    "load_ipython_extension",
]

if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()) is not None:
    load_ipython_extension(_shell)
