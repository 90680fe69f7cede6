"""What agents believe or choose in several situations, as one table."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from grice.errors import GriceError, NoOptionError
from grice.maths.arrays import namespace
from grice.maths.axes import Axis
from grice.maths.factor import Factor
from grice.maths.logspace import IMPOSSIBLE
from grice.maths.product import Product
from grice.probability.dist import Dist
from grice.probability.domain import Domain
from grice.probability.table import Conditional, Table
from grice.probability.values import Value

if TYPE_CHECKING:
    from grice.agents.agent import Agent


def choices(speaker: Callable[[Value], "Agent"], situations: Iterable[Value]) -> Table:
    """What `speaker(situation)` chooses in each situation: a table over [situation, option]."""
    rows = Domain.distinct(situations, "The situations")
    agents = [speaker(situation) for situation in rows]
    options = Domain.of([option for agent in agents for option in agent.options])[0]

    def choice(situation: Value) -> Dist:
        return agents[rows.position(situation, "a situation")].choice()

    return tabulate_dists(choice, rows, ("situation", "option"), NoOptionError, options)


def tabulate_dists(
    answer: Callable[[Value], Dist],
    rows: Domain,
    names: tuple[str, str],
    undefined: type[GriceError],
    columns: Domain,
) -> Table:
    """One distribution for each row. A row whose answer raises `undefined` is NaN."""
    if not len(rows):
        raise GriceError(f"A table needs at least one {names[0]}.")
    logs, defined = [], np.ones(len(rows), bool)
    for at, row in enumerate(rows):
        try:
            dist = answer(row)
        except undefined:
            defined[at] = False
            logs.append(np.full(len(columns), IMPOSSIBLE))
            continue
        places = [dist.domain.find(value) for value in columns]
        padded = namespace(dist.logs).append(dist.logs, IMPOSSIBLE)
        logs.append(padded[np.array([-1 if place is None else place for place in places])])
    down, across = Axis(len(rows), names[0]), Axis(len(columns), names[1])
    return Conditional(
        Product([Factor.over((down, across), namespace(*logs).stack(logs))]),
        Product.of((down,), defined),
        {down: rows},
        {across: columns},
        f"P({names[1]} | {names[0]})",
        "no option" if undefined is NoOptionError else "never said",
    )
