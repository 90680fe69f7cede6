"""What a fit and a posterior share."""

from abc import abstractmethod
from typing import Any

from grice.fitting.predictions import Predictions
from grice.fitting.problem import Problem
from grice.portable import Portable
from grice.sheets import Displayable


class Result(Displayable, Portable):
    """It keeps its model and data, and pickles with them even if the model is a lambda."""

    problem: Problem
    params: dict[str, Any]
    """Each parameter: a float, an array, or a dict of those by the labels of its column."""
    converged: bool

    @abstractmethod
    def predictions(self) -> Predictions:
        """Predicted against observed responses, with r²."""
