"""Fit models to human data, and compare them."""

from grice.fitting.comparison import compare
from grice.fitting.estimate import Fit, fit
from grice.fitting.parameters import Parameter
from grice.fitting.predictions import Predictions
from grice.fitting.responses import Slider, rating, with_lapse
from grice.fitting.sampling import Posterior, posterior
from grice.fitting.simulation import simulate
from grice.fitting.trials import Trials

__all__ = [
    "Fit",
    "Parameter",
    "Posterior",
    "Predictions",
    "Slider",
    "Trials",
    "compare",
    "fit",
    "posterior",
    "rating",
    "simulate",
    "with_lapse",
]
