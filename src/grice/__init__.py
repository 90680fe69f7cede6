"""Rational Speech Act models: Bayesian speakers and hearers who reason about each other."""

import sys

from grice import limits
from grice.agents.agent import Agent
from grice.agents.tables import choices
from grice.errors import GriceError, NoOptionError, PrecisionError, ZeroProbabilityError
from grice.games.game import Game
from grice.games.guess import Guess
from grice.games.hearer import Hearer
from grice.games.quantity import LogScores
from grice.games.reply import Reply
from grice.games.speaker import Speaker
from grice.games.usage import Usage
from grice.games.utility import Accuracy, Brier, Expectation, Payoff, Success, Truth
from grice.games.world import World
from grice.probability.accuracy import brier_accuracy, log_accuracy
from grice.probability.dist import Dist
from grice.probability.enumeration import condition, factor, infer, mem, sample
from grice.probability.spaces import cell, cross, joint, partition
from grice.probability.table import Table
from grice.probability.values import Record
lazy from grice import (  # noqa: F401  so that `import grice` is enough to reach each
    analysis,
    conversations,
    fitting,
    gallery,
    language,
    neogricean,
    neural,
    plot,
    r,
    sequences,
)
lazy from grice.analysis import implicatures, prove, robustness, sweep, tipping_point
lazy from grice.conversations import Conversation, play
lazy from grice.fitting import fit
lazy from grice.sequences import STOP, StepByStep, WordByWord

__all__ = [
    "STOP",
    "Accuracy",
    "Agent",
    "Brier",
    "Conversation",
    "Dist",
    "Expectation",
    "Game",
    "GriceError",
    "Guess",
    "Hearer",
    "LogScores",
    "NoOptionError",
    "Payoff",
    "PrecisionError",
    "Record",
    "Reply",
    "Speaker",
    "StepByStep",
    "Success",
    "Table",
    "Truth",
    "Usage",
    "WordByWord",
    "World",
    "ZeroProbabilityError",
    "brier_accuracy",
    "cell",
    "choices",
    "condition",
    "cross",
    "factor",
    "fit",
    "implicatures",
    "infer",
    "joint",
    "limits",
    "log_accuracy",
    "mem",
    "partition",
    "play",
    "prove",
    "robustness",
    "sample",
    "sweep",
    "tipping_point",
]

if "rpycall" in sys.modules:  # the module through which reticulate calls R
    r.connect()
