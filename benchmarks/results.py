"""Measure workloads with every tool that takes them, and check that the answers agree."""

import statistics
import sys
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field

import numpy as np

import tools
from processes import ProcessError
from tools import Cost
from workloads import Workload

FLOAT32_TOLERANCE = 1e-4
FLOAT64_TOLERANCE = 1e-9

# Tenfold steps straddle a workload's own size, to stay within grice's default limit on a table.
SMALLER, LARGER = 0.3, 3


@dataclass(frozen=True)
class Protocol:
    seed: int
    answers: int
    """Warm answers in each process."""
    runs: int
    """Processes for each tool. The tools take turns, and each figure is the median."""
    warm_up: float = 0.0
    """Seconds of further answers between the first and those that are timed."""


@dataclass
class Result:
    name: str
    size: str
    shape: str
    costs: dict[str, Cost] = field(default_factory=dict)
    distances: dict[str, float] = field(default_factory=dict)
    """How far each tool's answers were from those of the first tool that ran."""
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Scaling:
    name: str
    tenfold: str
    before: Result
    after: Result


def compare(workload: Workload, names: Sequence[str], protocol: Protocol) -> Result:
    """Run the workload with each tool. A failure or a disagreement is kept as a problem."""
    result = Result(workload.name, workload.size, workload.describe())
    arrays, parameters = workload.arrays(protocol.seed), workload.parameters(1 + protocol.answers)
    costs = {tool: [] for tool in names if tools.takes(tool, workload)}
    answers = {}
    for _ in range(protocol.runs):
        for tool in list(costs):
            print(f"{workload.name} ({result.shape}): {tools.TOOLS[tool]}", file=sys.stderr)
            try:
                cost, answers[tool] = tools.run(
                    tool, workload, arrays, parameters, protocol.warm_up
                )
            except ProcessError as error:
                print(error, file=sys.stderr)
                result.problems.append(f"{tools.TOOLS[tool]} FAILED; its error went to stderr")
                del costs[tool]
            else:
                costs[tool].append(astuple(cost))
    for tool, runs in costs.items():
        result.costs[tool] = Cost(*map(statistics.median, zip(*runs, strict=True)))
    _check_agreement(result, answers)
    return result


def scale_up(workload: Workload, protocol: Protocol) -> list[Scaling]:
    """Time a `Game` with ten times the table and, if the workload has a depth, ten times that."""
    steps = {}
    if workload.growth:
        steps["table"] = workload.scaled(SMALLER), workload.scaled(LARGER)
    if "depth" in workload.settings:
        steps["depth"] = workload, workload.resized({"depth": 10 * workload.settings["depth"]})
    return [
        Scaling(workload.name, tenfold, *(compare(each, ["game"], protocol) for each in pair))
        for tenfold, pair in steps.items()
    ]


def distance(one: np.ndarray, other: np.ndarray) -> float:
    """The largest total variation distance between matching rows; infinite for a malformed answer.

    The row of an utterance that is never said is all NaN in grice and all zero in the other tools.
    """
    if one.shape != other.shape:
        return np.inf
    one, other = (
        np.where(np.isnan(table).all(axis=-1, keepdims=True), 0, table) for table in (one, other)
    )
    largest = float(np.abs(one - other).sum(axis=-1).max() / 2)
    return np.inf if np.isnan(largest) else largest


def _check_agreement(result: Result, answers: dict[str, list[np.ndarray]]) -> None:
    """Gradients are compared with gradients, and tables with tables."""
    firsts = {}
    for tool in answers:
        first = firsts.setdefault(tool.endswith("grad"), tool)
        if first == tool:
            continue
        if tool == "memo_grad":  # where an utterance is never said, it has a value but no gradient
            for own, other in zip(answers[tool], answers[first], strict=True):
                np.copyto(own[:-1], other[:-1], where=np.isnan(own[:-1]))
        tolerance = FLOAT32_TOLERANCE if "memo" in (first, tool) else FLOAT64_TOLERANCE
        result.distances[tool] = apart = max(
            map(distance, answers[first], answers[tool], strict=True)
        )
        if apart > tolerance:
            result.problems.append(
                f"{tools.TOOLS[tool]} DISAGREES with {tools.TOOLS[first]}: "
                f"a row is {apart:.2g} away, and {tolerance:g} is allowed"
            )
