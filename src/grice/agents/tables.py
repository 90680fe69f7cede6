"""What agents believe or choose in several situations, as one table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from grice.errors import GriceError, NoOptionError
from grice.maths.arrays import namespace
from grice.maths.axes import Axis, shape
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.probability.conditional import Conditional
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.functions import read_signature
from grice.probability.table import Table
from grice.probability.values import Value


def choices(speaker: Callable[..., Any], /, *situations: Iterable[Value]) -> Table:
    """What `speaker(...)` chooses, with a list of values for each of its parameters.

    The table has an axis for each parameter, and then one for the option.
    """
    names = [*read_signature(speaker).parameters][: len(situations)]
    if not situations or len(names) < len(situations):
        raise GriceError("choices takes a function that makes an agent, and a list per parameter.")
    rows = {
        name: Domain.distinct(values, f"The values of {name!r}")
        for name, values in zip(names, situations, strict=True)
    }
    agents = [speaker(*row) for row in product(*rows.values())]
    options = Domain.unique([option for agent in agents for option in agent.options])
    answers = [agent.choice for agent in agents]
    return tabulate_dists(answers, rows, "option", options, NoOptionError)


def tabulate_dists(
    answers: Sequence[Callable[[], Dist]],
    rows: Mapping[str, Domain],
    name: str,
    columns: Domain,
    undefined: type[GriceError],
) -> Table:
    """One distribution for each combination of row labels; NaN where it raises `undefined`."""
    if not answers:
        raise GriceError(f"A table needs at least one value of {', '.join(rows)}.")
    logs, defined = [], np.ones(len(answers), bool)
    for at, answer in enumerate(answers):
        try:
            dist = answer()
        except undefined:
            defined[at] = False
            logs.append(np.full(len(columns), IMPOSSIBLE))
            continue
        places = [dist.domain.find(value) for value in columns]
        padded = namespace(dist.logs).append(dist.logs, IMPOSSIBLE)
        logs.append(padded[np.array([-1 if place is None else place for place in places])])
    down = {Axis(len(domain), row): domain for row, domain in rows.items()}
    name = f"{name} (the column)" if name in rows else name
    across = Axis(len(columns), name)
    table = namespace(*logs).stack(logs).reshape(*shape(down), across.size)
    return Conditional(
        Product.from_log((*down, across), table),
        Product.of(tuple(down), defined.reshape(shape(down))),
        down,
        {across: columns},
        f"P({name} | {', '.join(rows)})",
        "no option" if undefined is NoOptionError else "never said",
    )
