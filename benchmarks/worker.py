"""The child's side of a benchmark, for the tools that run in Python.

The only argument is a folder that holds `job.json` and `inputs.npz`. The child prints the seconds
that each answer took, one a line, and leaves the answers in the folder.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike


def read_job() -> dict:
    """The names of the model and the tool, the settings, and the values of the parameter."""
    return json.loads(Path(sys.argv[1], "job.json").read_text())


def read_inputs() -> dict[str, np.ndarray]:
    with np.load(Path(sys.argv[1], "inputs.npz")) as arrays:
        return dict(arrays)


def serve(answer: Callable[[float], ArrayLike]) -> None:
    """Time `answer` at each value of the parameter, until the numbers are in a NumPy array."""
    for number, parameter in enumerate(read_job()["parameters"]):
        start = time.perf_counter()
        table = np.asarray(answer(parameter))
        print(time.perf_counter() - start, flush=True)
        np.save(Path(sys.argv[1], f"answer-{number}.npy"), table)
        del table


def serve_one_of(*models: Callable[..., Callable[[float], ArrayLike]]) -> None:
    """Build the model that the job names, from the job and the inputs, and time it."""
    job = read_job()
    by_name = {model.__name__: model for model in models}
    serve(by_name[job["model"]](job, **read_inputs()))
