"""The tasks of a study, and the groups of trials that share their parameter values."""

import re
from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from grice.errors import GriceError, brief, listed, suggest
from grice.fitting.trials import Trials, alike
from grice.maths.arrays import Array
from grice.sheets.reading import Vocabulary, is_blank

Tasks = dict[Hashable, Trials]
"""Each task's trials by its name, which is None if there is just the one table."""


def read_tasks(data: Any, **settings: Any) -> Tasks:
    """One table, `Trials`, or a dict of either by task. `settings` are those of `Trials`."""
    tables = data.values() if isinstance(data, Mapping) else ()
    several = bool(tables) and all(map(_is_table, tables))
    named = data if several else {None: data}
    plain = [table for table in named.values() if not isinstance(table, Trials)]
    if not plain and (extra := [name for name, given in settings.items() if given is not None]):
        raise GriceError(f"Give {extra[0]}= to each Trials(...), which has its own.")
    if plain and settings["response"] in (None, [], ()):
        raise GriceError("Say which column holds the responses, with response=.")
    tasks = {n: t if isinstance(t, Trials) else Trials(t, **settings) for n, t in named.items()}
    return {name: trials.of_task(name) for name, trials in tasks.items()}


def _is_table(data: object) -> bool:
    return isinstance(data, Trials | Mapping | str | PathLike) or hasattr(data, "columns")


def part_for(task: Hashable, returned: Any) -> Any:
    """What the model returned for one task."""
    if task is None:
        if isinstance(returned, dict):
            raise GriceError(
                f"The model returns a dict, for the tasks {listed(returned)}, but the data are one "
                "table. Give a dict of Trials(...) by task, or return a function of the columns."
            )
        return returned
    if not isinstance(returned, Mapping):
        raise GriceError(f"The data are by task, so the model must return a dict with {task!r}.")
    if task not in returned:
        raise GriceError(f"The model returns nothing for {task!r}. {suggest(task, returned)}")
    return returned[task]


def read_levels(tasks: Tasks, by: str) -> tuple[Sequence[Hashable], dict[Hashable, Array]]:
    """The labels in a column such as participant, and for each task the label of each row."""
    found: dict[Hashable, int] = {}
    spellings: dict[str, Hashable] = {}
    codes = {}
    for task, trials in tasks.items():
        column = trials.position(by)
        firsts, groups = alike([trials.coded(column)[1]], trials.rows)
        levels = []
        for row in firsts:
            cell = trials.cell(row, column)
            if is_blank(cell):
                trials.grid.match(row, column, Vocabulary((), f"a label of {by!r}"))
            level = _level(cell)
            if isinstance(level, str) and spellings.setdefault(level.casefold(), level) != level:
                raise GriceError(
                    f"{trials.grid.place(row, column)}: {brief(level)} may or may not be "
                    f"{brief(spellings[level.casefold()])}. Spell them alike, or further apart."
                )
            levels.append(found.setdefault(level, len(found)))
        codes[task] = np.zeros(len(trials.counts), np.intp)
        codes[task][trials.rows] = np.array(levels)[groups]
    return list(found), codes


def _level(cell: Hashable) -> Hashable:
    """A label, which is the same from a file as from memory: "12" is 12, but "012" is text."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,17}", text) else text
