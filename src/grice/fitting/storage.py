"""A result as a netCDF file, which other programs can read too and which holds no code."""

import io
import json
from collections.abc import Hashable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
lazy import xarray as xr

from grice import limits
from grice.errors import GriceError, listed
from grice.files import write_file
from grice.fitting.account import Account
from grice.fitting.columns import Reading
from grice.fitting.encoding import decode, encode, is_whole
from grice.fitting.estimate import Fit
from grice.fitting.likelihood import Model
from grice.fitting.parameters import Estimates, Parameter
from grice.fitting.pickles import read_pickle
from grice.fitting.problem import Problem
from grice.fitting.result import Result
from grice.fitting.sampling import Posterior
from grice.fitting.space import Draws
from grice.fitting.trials import Trials, series
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.values import freeze_all
from grice.sheets import labels
from grice.sheets.reading import Grid

FORMAT = 1
_SHARED = ("params", "converged", "trials", "free_parameters", "_rows", "_notes")
_SHARED_TOO = ("_declared", "_seed", "_discrete", "_totals")
_KEPT: dict[type[Result], tuple[str, ...]] = {
    Fit: (
        "standard_errors",
        "log_likelihood",
        "aic",
        "bic",
        "on_bound",
        "unidentified",
        "has_priors",
        "_starts",
    ),
    Posterior: ("divergences", "doubts", "_settings"),
}
_LONGEST_TEXT = 100  # characters in a column that is stored as it reads


def save(result: Result, path: str | PathLike[str]) -> None:
    variables: dict[str, Any] = {}
    names = (*_SHARED, *_SHARED_TOO, *_KEPT[type(result)])
    state = {name.lstrip("_"): getattr(result, name) for name in names}
    state["reading"] = {t: [list(r) for r in own] for t, own in result.reading.readings.items()}
    state["tasks"] = {
        t: _store(own, at, variables) for at, (t, own) in enumerate(result.tasks.items())
    }
    table = result.sheet()
    if table.rows:
        variables["parameter"] = "parameter", np.array(table.column(0), object)
        for at, name in enumerate(("estimate", "standard_error"), 1):
            variables[name] = "parameter", np.array(table.column(at), float)
    draws, lead = result.weighted, {"case": len(result.weighted.weights)}
    if isinstance(result, Posterior):
        lead = dict(zip(("chain", "draw"), result._statistics["diverging"].shape, strict=True))
        state["samples"] = list(result.samples)
        for name, each in result._statistics.items():
            variables[f"sampler_{name}"] = list(lead), each
        for at, name in enumerate(result._discrete):
            values, codes = Domain.of(freeze_all(result.samples[name].ravel()))
            dims = [*lead, "unit"][: result.samples[name].ndim]
            coded = {"values": json.dumps(encode(list(values)))}
            variables[f"discrete_{at}"] = dims, codes.reshape(result.samples[name].shape), coded
    state["values"] = {}
    for at, (name, each) in enumerate(draws.values.items()):
        state["values"][name] = stored = (
            f"value_{name if name.isascii() and name.isidentifier() else at}"
        )
        dims = [*lead, f"{stored}_level", *(f"{stored}_{n}" for n in range(each.ndim - 2))]
        variables[stored] = dims, each.reshape(*lead.values(), *each.shape[1:])
        if getattr(result.params[name], "by", None):
            variables[dims[len(lead)]] = (
                dims[len(lead)],
                np.array(labels(result.params[name]), object),
            )
    for name, each in (("log_weight", draws.weights), ("log_type", draws.types)):
        dims = [*lead, "branch", "type", "unit"][: len(lead) + each.ndim - 1]
        variables[name] = dims, each.reshape(*lead.values(), *each.shape[1:])
    attributes = {"grice_format": FORMAT, "grice_kind": type(result).__name__}
    attributes["grice_result"] = json.dumps(encode(state))
    write_file(path, bytes(xr.Dataset(variables, attrs=attributes).to_netcdf(engine="scipy")))


def load(
    path: str | PathLike[str],
    *,
    model: Model | None = None,
    params: Mapping[str, Any] | None = None,
) -> Any:
    """Open a `Fit` or `Posterior` that `save` wrote, or that grice 0.1 pickled. No code is run.

    The numbers and the data need nothing more. Predictions and scores need the `model` again. A
    file cannot hold a function, so whatever needs a prior that is one needs the `params` too.
    """
    try:
        file = Path(path).expanduser()
        limits.check("cells", f"{path}", {"numbers": file.stat().st_size // 8}, "Save fewer draws")
        content = file.read_bytes()
    except (OSError, TypeError, ValueError) as error:
        raise GriceError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    try:
        result = _restore(*(_read(content) if content.startswith(b"CDF") else read_pickle(content)))
    except GriceError as error:
        raise GriceError(f"{path}: {error}") from None
    except Exception as error:
        raise GriceError(f"{path} is not a result that grice saved, or is damaged.") from error
    if model is not None:
        _attach(result, model, params)
    return result


def _store(trials: Trials, number: int, variables: dict[str, Any]) -> dict[str, Any]:
    """Add a task's columns to the variables, and give what else it takes to read them again."""
    grid, rows = trials.grid, f"data{number}_row"
    variables[f"data{number}_line"] = rows, np.array(grid.lines)
    for at, (heading, cells) in enumerate(zip(grid.header, grid.columns, strict=True)):
        about, types = {"heading": json.dumps(encode(heading))}, set(map(type, cells))
        own: Any = cells
        short = types == {str} and all(len(c) <= _LONGEST_TEXT and c.isprintable() for c in own)
        if types in ({float}, {bool}) or (types == {int} and max(map(abs, own)) < 2**31):
            array = np.array(cells)
        elif short and any(cells):
            array = np.array(cells, object)
        else:
            distinct, array = Domain.of([json.dumps(encode(cell)) for cell in cells])
            about["values"] = f"[{', '.join(distinct)}]"
        variables[f"data{number}_{at}"] = rows, array, about
    return {
        "grid": {
            "source": grid.source,
            "header": grid.header,
            "column_numbers": list(grid.column_numbers),
            "header_line": grid.header_line,
            "separator": grid.separator,
        },
        "source": trials.source,
        "response": trials.response,
        "count": trials.count,
        "columns": trials.renamed,
    }


def _read(content: bytes) -> tuple[str, dict[str, Any]]:
    data = xr.load_dataset(io.BytesIO(content), engine="scipy", mask_and_scale=False)
    if (version := int(data.attrs["grice_format"])) > FORMAT:
        raise GriceError(f"Its format is {version}, but this grice reads {FORMAT}. Upgrade grice.")
    state, lead = decode(json.loads(data.attrs["grice_result"])), 1 + ("chain" in data.dims)

    def flat(name: str) -> Any:
        return data[name].to_numpy().reshape(-1, *data[name].shape[lead:])

    def coded(name: str) -> Any:
        values = series(decode(json.loads(data[name].attrs["values"]))).to_numpy()
        return values[data[name].to_numpy()]

    for number, task in enumerate(state["tasks"].values()):
        names = [f"data{number}_{at}" for at in range(len(task["grid"]["header"]))]
        columns = []
        for name in names:
            cells = data[name].to_numpy().tolist()
            values = decode(json.loads(data[name].attrs.get("values", "null")))
            columns.append(tuple(cells if values is None else map(values.__getitem__, cells)))
        lines = data[f"data{number}_line"].to_numpy().tolist()
        task["grid"] |= {"columns": tuple(columns), "lines": lines}
    values = {name: flat(stored) for name, stored in state["values"].items()}
    state["weighted"] = Draws(values, flat("log_weight"), flat("log_type"))
    if "samples" in state:
        found = {name: coded(f"discrete_{at}") for at, name in enumerate(state["discrete"])}
        for name, stored in state["values"].items():
            each = data[stored].to_numpy()
            found[name] = each if getattr(state["params"][name], "by", None) else each[:, :, 0]
        state["samples"] = {name: found[name] for name in state["samples"]}
        stats = [str(name) for name in data if str(name).startswith("sampler_")]
        state["statistics"] = {n.removeprefix("sampler_"): data[n].to_numpy() for n in stats}
    return data.attrs["grice_kind"], state


def _restore(kind: str, state: Mapping[str, Any]) -> Result:
    made: Any = {"Fit": Fit, "Posterior": Posterior}[kind]
    result: Result = object.__new__(made)
    names = (*_SHARED, *_SHARED_TOO, *_KEPT[made], "weighted")
    for name in (*names, *(("samples", "_statistics") if made is Posterior else ())):
        setattr(result, name, state[name.lstrip("_")])
    result.reading = Account({t: [Reading(*r) for r in own] for t, own in state["reading"].items()})
    result.tasks = {name: _trials(task) for name, task in state["tasks"].items()}
    return result


def _trials(task: Mapping[str, Any]) -> Trials:
    grid = Grid(**task["grid"])
    return Trials.of(
        grid,
        task["source"],
        response=[grid.header[at] for at in task["response"]],
        count=None if task["count"] is None else grid.header[task["count"]],
        columns={name: grid.header[at] for name, at in task["columns"].items()},
    )


def _attach(result: Result, model: Model, params: Mapping[str, Any] | None) -> None:
    """Give a loaded result its model, which must answer as it did."""
    if params is None:
        params = Estimates.of(
            result._declared, None, result._declared, getattr(result.params, "fixed", ())
        )
        result._unsaved = tuple(name for name, spec in params.items() if not is_whole(spec))
        params.update({name: _stand_in(result, name) for name in result._unsaved})
    else:
        result._declared = params
    problem = Problem(model, result.tasks, params, result._seed, result.weighted.at(0))
    result._problem, space, draws = problem, problem.space, result.weighted
    shapes = {block.name: (len(block.levels), *block.prior.shape) for block in space.blocks}
    same = shapes == {name: each.shape[1:] for name, each in draws.values.items()}
    same = same and (len(problem.cases), len(problem.cases[0])) == draws.types.shape[1:3]
    if same and result._totals:
        totals = result._likelihoods()
        same = len(totals) == len(result._totals) and np.allclose(
            totals, result._totals, 1e-7, 1e-6
        )
    if not same:
        raise GriceError(
            "This is not the model that was fitted: its parameters or its likelihood differ. Give "
            "that model, or load the numbers alone by leaving out model=."
        )
    result.reading = problem.reading


def _stand_in(result: Result, name: str) -> Parameter:
    """A parameter that the model can be given, in place of one whose prior was not saved."""
    estimate: Any = result.params[name]
    by: Any = getattr(estimate, "by", None)
    if name in result.weighted.values:
        return Parameter((None, None), shape=result.weighted.values[name].shape[2:], by=by)
    example: Hashable = next(iter(estimate.values())) if by else estimate
    if name in result._discrete and isinstance(example, Dist) and is_whole(example):
        return Parameter(Dist(example.domain.values), by=by)
    raise GriceError(
        f"A file cannot hold the value of {listed([name])}. Give it again, with "
        "load(path, model=model, params=params)."
    )
