"""Results on standard output: as tables for people, and as JSON for programs."""

import json
from collections.abc import Sequence
from itertools import product
from math import isinf, isnan, prod
from numbers import Integral

import click
import numpy as np
lazy from rich.console import Console

from grice import Dist, Table, limits
from grice.sheets import Displayable, Part
from grice.sheets.figures import is_number
from grice.sheets.labels import keys
lazy from grice.sheets.terminal import Printout

_WHOLE = 2_500  # cells: a table up to this size is printed in full
_ROWS = 100  # printed of anything else


def shown(result: Displayable) -> Sequence[Part]:
    """As much of a result as is worth printing."""
    whole = isinstance(result, Table) and prod(result.shape) <= _WHOLE
    return result.parts(None if whole else _ROWS)


def print_parts(*sections: Sequence[Part]) -> None:
    console = Console()
    for index, parts in enumerate(sections):
        with console.capture() as capture:
            console.print(Printout(parts))
        lines = [""] * bool(index) + [line.rstrip() for line in capture.get().splitlines()]
        click.echo("\n".join(lines))


def print_json(data: object) -> None:
    click.echo(json.dumps(data, indent=2, allow_nan=False))


def as_data(result: Displayable) -> object:
    """A table as {row: {column: number}}, a `Dist` as {value: p}, and the rest as rows."""
    if isinstance(result, Table):
        return table_data(result)
    if isinstance(result, Dist):
        return dict(zip(keys(result.domain.values), np.exp(result.logs).tolist(), strict=True))
    sheet = result.sheet()
    columns = [_cells(sheet.column(n)) for n in range(len(sheet.columns))]
    return {"columns": keys(sheet.columns), "rows": list(zip(*columns, strict=True))}


def table_data(table: Table) -> dict[str, object]:
    """{row: {column: number}}, with the last axis across. An undefined row is None."""
    sizes = dict(zip(table.axes, table.shape, strict=True))
    limits.check("values", "This JSON", sizes, "Use to_pandas() in Python instead")
    *down, across = table.axes
    columns = keys(table.axes[across])
    rows = [
        None if all(map(isnan, row)) else dict(zip(columns, map(_number, row), strict=True))
        for row in table.array.reshape(-1, len(columns)).tolist()
    ]
    if not down:
        return dict(rows[0] or dict.fromkeys(columns))
    values = product(*(table.axes[name] for name in down))
    names = [row[0] if len(down) == 1 else dict(zip(down, row, strict=True)) for row in values]
    return dict(zip(keys(names), rows, strict=True))


def _cells(column: Sequence[object]) -> list[object]:
    others = iter(keys(cell for cell in column if not _is_plain(cell)))
    return [
        _number(cell) if is_number(cell) else cell if _is_plain(cell) else next(others)
        for cell in column
    ]


def _is_plain(cell: object) -> bool:
    return cell is None or isinstance(cell, bool) or is_number(cell)


def _number(number: float) -> object:
    """JSON has no NaN and no infinity. Python and JavaScript both convert the text "-Infinity"."""
    if isinstance(number, Integral):
        return int(number)
    if isinf(number):
        return "Infinity" if number > 0 else "-Infinity"
    return None if isnan(number) else float(number)
