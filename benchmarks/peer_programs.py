"""Starts the peers' programs, which scripts/bench installs under build/peers."""

import os

from process import Command, Finished, Json, run
from workloads import BUILD, SCRATCH, SOURCE, Workload

NAMES = {"jax": "JAX", "laddu": "laddu", "laura": "Laura++"}
SPIN_NAMES = {"tensorwaves": "TensorWaves", "tfpwa": "TF-PWA"}

_PYTHON = BUILD / "peers" / "venv" / "bin" / "python"
_LAURA_PREFIX = BUILD / "peers" / "laura"
_LAURA = BUILD / "peers" / "laura_peer"
_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "RAYON_NUM_THREADS": "1",
    "JAX_PLATFORMS": "cpu",
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1",
}


def is_installed(peer: str) -> bool:
    return (_LAURA if peer == "laura" else _PYTHON).exists()


def run_laura(name: str, options: Command) -> Finished:
    """Runs the program of peers/NAME.cc in the scratch folder."""
    # ROOT's interpreter asks its environment's compiler for the standard headers.
    path = f"{_LAURA_PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}"
    program = _LAURA.with_name(f"{name}_peer")
    return run([program, *options], folder=SCRATCH, environment={**_ONE_THREAD, "PATH": path})


def run_python(script: str, options: Command) -> Finished:
    return run([_PYTHON, SOURCE / "peers" / script, *options], environment=_ONE_THREAD)


def fit(peer: str, workload: Workload) -> Json:
    """Only JAX is fast enough to repeat the fit with floating shapes."""
    fits = 1 if workload.shapes and peer != "jax" else workload.fits
    options: Command = [*workload.file_options(), *(["--shapes"] if workload.shapes else []), "--fits", fits]
    if peer == "laura":
        return run_laura("laura", options).json()
    return run_python(f"{peer}_peer.py", options).json()


def laura_events_per_second() -> float:
    return float(run_laura("laura", ["--generate", 200_000]).json()["generated_per_second"])
