"""A prediction at every point of a grid of settings."""

import sys
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

lazy from pandas import DataFrame

from grice.analysis.functions import check_parameters
from grice.analysis.grid import Grid
from grice.analysis.outcomes import Outcome, Outcomes, evaluate
from grice.analysis.progress import ProgressBar
from grice.analysis.running import Dispatch, ExecutorStopped
from grice.errors import GriceError, brief


def sweep(
    function: Callable[..., Any],
    grid: Any,
    *,
    executor: Executor | None = None,
    progress: bool = True,
) -> DataFrame:
    """Call a function, by parameter name, at every point of a grid: one row for each.

    `grid` is a dict of lists, whose values are crossed, or else lists the points, as dicts or as
    the rows of a DataFrame. The columns are the settings and then `value`; a result that is a
    dict gets a column for each key instead, and a `Dist` one for each value. If any point fails,
    or is not reached because of an interrupt or a broken executor, a column `error` says why.

    >>> sweep(lambda n, m: n * m, {"n": [1, 2], "m": [10]}).to_dict("list")
    {'n': [1, 2], 'm': [10, 10], 'value': [10, 20]}
    """
    points = Grid(grid)
    if not callable(function):
        raise GriceError(f"sweep takes a function of the settings first, not {brief(function)}.")
    check_parameters(function, points.values)
    if executor is not None and not isinstance(executor, Executor):
        raise GriceError(
            "executor must be a concurrent.futures executor, such as ProcessPoolExecutor() or a "
            f"Dask client's get_executor(), not {brief(executor)}."
        )
    outcomes, bar = Outcomes(points), ProgressBar(len(points), progress)

    def record(point: int, outcome: Outcome) -> None:
        outcomes.record(point, outcome)
        bar.advance(1)

    cause = ""
    try:
        if executor is None:
            for point in range(len(points)):
                record(point, evaluate(function, points[point]))
        else:
            Dispatch(executor, function, points, record, bar.advance).run()
    except KeyboardInterrupt:
        cause = "the sweep was interrupted"
    except ExecutorStopped as error:
        cause = f"the executor stopped ({error})"
    finally:
        bar.close()
    if cause:
        print(f"{outcomes.reached:,} of {len(points):,} points are done: {cause}.", file=sys.stderr)
    return outcomes.frame(cause)
