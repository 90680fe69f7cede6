"""The reference game of the fitting tests, and its closed forms."""

from math import log

from grice import Game

STATES = ["Blue Square", "Blue Circle", "Green Square"]
WORDS = ["Blue", "Green", "Circle", "Square"]
URN = Game(STATES, lambda utterance, state: utterance in state, utterances=WORDS, alpha=1)

PICKS = {"word": ["Blue", "Blue"], "picked": ["Blue Square", "Blue Circle"], "n": [70, 30]}
PICKED = {"response": "picked", "count": "n"}
ALPHA = {"alpha": (0, 10)}
BEST = 70 * log(0.7) + 30 * log(0.3)


def hearer(alpha):
    level = URN.replace(alpha=alpha).L(1)
    return lambda word: level.learn(word).marginal("state")


def square(alpha):
    """L1(Blue Square | Blue)"""
    return (2**alpha + 1) / (2**alpha + 3)


def alpha_for(share):
    return log((3 * share - 1) / (1 - share), 2)
