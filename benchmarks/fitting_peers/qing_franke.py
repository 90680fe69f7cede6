"""Qing and Franke's model in memo."""

# A memo is parsed, not run: its agents are not Python names.
# ruff: noqa: F821

import jax.numpy as jnp
import numpy as np
from memo import memo

U, S = np.arange(4), np.arange(3)  # blue, green, circle, square; the objects as in the gallery
MEANING = jnp.array([[1, 0, 1], [0, 1, 0], [1, 0, 0], [0, 1, 1]])
SALIENCE = jnp.array([71.0, 139.0, 30.0])


def at(table, *indices):
    return table[indices]


@memo
def L0[u: U, s: S](meaning: ...):
    hearer: knows(u)
    hearer: chooses(s in S, wpp=at(meaning, u, s))
    return Pr[hearer.s == s]


# L0 has no parameter, so it is solved once. Its zeros are masked, or the gradient would be NaN.
LOG_L0 = jnp.log(jnp.where(MEANING, L0(MEANING), 1))


def weight(u, s, alpha, c):
    return MEANING[u, s] * jnp.exp(alpha * (LOG_L0[u, s] - c * (u < 2)))


def salience(s):
    return SALIENCE[s]


@memo
def S1[s: S, u: U](alpha, c):
    speaker: knows(s)
    speaker: chooses(u in U, wpp=weight(u, s, alpha, c))
    return Pr[speaker.u == u]


@memo
def L1[u: U, s: S](choices: ...):
    hearer: knows(s)
    hearer: thinks[
        speaker : given(s in S, wpp=salience(s)),
        speaker : chooses(u in U, wpp=at(choices, s, u)),
    ]
    hearer: observes[speaker.u] is u
    return hearer[Pr[speaker.s == s]]


def logs(alpha, c, said, picked):
    """The log probabilities at those places of the speaker's and the hearer's table."""
    choices = S1(alpha, c)
    return jnp.log(choices[said]), jnp.log(L1(choices)[picked])
