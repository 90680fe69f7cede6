"""What is measured: each workload is a model, the maker of its inputs and their sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

import inputs

SIZES = ("small", "middle", "large", "batch")


@dataclass(frozen=True)
class Workload:
    """A model at one size.

    Every answer is computed at a new value of one parameter, spread over `parameter_range`. For a
    softmax speaker that is α, in a range where float32 does not underflow. For a speaker who
    maximises it is a factor on her costs.
    """

    name: str
    size: str
    model: str
    make_inputs: Callable[..., inputs.Arrays]
    dimensions: Mapping[str, int] = field(default_factory=dict)
    growth: Mapping[str, float] = field(default_factory=dict)
    """A table k times as large has each of these dimensions k**power times as long."""
    settings: Mapping[str, int] = field(default_factory=dict)
    parameter_range: tuple[float, float] = (1.1, 1.9)

    def arrays(self, seed: int) -> inputs.Arrays:
        return self.make_inputs(np.random.default_rng(seed), **self.dimensions)

    def parameters(self, count: int) -> list[float]:
        return np.linspace(*self.parameter_range, count).tolist()

    def scaled(self, factor: float) -> Workload:
        """The workload with about `factor` times as many cells in its table."""
        return self.resized(
            {
                name: max(2, round(self.dimensions[name] * factor**power))
                for name, power in self.growth.items()
            }
        )

    def resized(self, numbers: Mapping[str, int]) -> Workload:
        """The workload with those of `numbers` that are among its dimensions or settings."""
        return replace(
            self,
            dimensions={name: numbers.get(name, n) for name, n in self.dimensions.items()},
            settings={name: numbers.get(name, n) for name, n in self.settings.items()},
        )

    def describe(self) -> str:
        parts = [f"{n:,} {name}" for name, n in self.dimensions.items()]
        if "depth" in self.settings:
            parts.append(f"L{self.settings['depth']}")
        return ", ".join(parts)


def _middle_and_large(name, model, make_inputs, middle, large, **rest) -> list[Workload]:
    return [
        Workload(name, "middle", model, make_inputs, middle, **rest),
        Workload(name, "large", model, make_inputs, large, **rest),
    ]


_REFERENCE = {
    "middle": {"utterances": 200, "states": 200},
    "large": {"utterances": 2000, "states": 2000},
    "growth": {"utterances": 0.5, "states": 0.5},
    "settings": {"depth": 5},
}
_PARTIAL = {
    "middle": {"infos": 1023, "utterances": 50},
    "large": {"infos": 16383, "utterances": 200},
    "growth": {"infos": 1},
}
_NUMERALS = {
    "growth": {"numerals": 0.5},
    "settings": {"depth": 3},  # L3 is the level-6 hearer
    "parameter_range": (1, 1.02),  # starts at Schwarz's own costs, and changes no choice
}

WORKLOADS = [
    Workload("textbook", "small", "reference", inputs.textbook, settings={"depth": 1}),
    Workload("numerals", "small", "numerals", inputs.numerals, {"numerals": 4}, **_NUMERALS),
    Workload("numerals", "middle", "numerals", inputs.numerals, {"numerals": 12}, **_NUMERALS),
    *_middle_and_large("boolean", "reference", inputs.boolean, **_REFERENCE),
    *_middle_and_large("graded", "reference", inputs.graded, **_REFERENCE),
    *_middle_and_large(
        "partial", "partial", inputs.partial, **_PARTIAL, settings={"depth": 3, "maximise": False}
    ),
    *_middle_and_large(
        "maximising", "partial", inputs.partial, **_PARTIAL, settings={"depth": 3, "maximise": True}
    ),
    *_middle_and_large(
        "lexica",
        "lexica",
        inputs.lexica,
        middle={"lexica": 128, "utterances": 30, "states": 64},
        large={"lexica": 8192, "utterances": 30, "states": 64},
        growth={"lexica": 1},
    ),
    *_middle_and_large(
        "hyperbole",
        "hyperbole",
        inputs.hyperbole,
        middle={"prices": 100},
        large={"prices": 1000},
        growth={"prices": 0.5},
    ),
    *_middle_and_large(
        "adjective",
        "adjective",
        inputs.adjective,
        middle={"heights": 100},
        large={"heights": 1000},
        growth={"heights": 0.5},
    ),
    Workload(
        "contexts",
        "large",
        "contexts",
        inputs.contexts,
        {"contexts": 10_000, "states": 4, "features": 3},
        growth={"contexts": 1},
    ),
    *(
        Workload(
            f"own_{own}",
            "batch",
            "batch",
            partial(inputs.batch, own=own),
            {"games": 10_000, "utterances": utterances, "states": states},
            growth={"games": 1},
            settings={"depth": depth},
        )
        for utterances, states, depth in [(4, 3, 1), (12, 6, 2)]
        for own in ("alpha", "cost", "degrees")
    ),
]
