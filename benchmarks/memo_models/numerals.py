"""Schwarz's model of "two" and "at least two", with a speaker of unknown chattiness.

Utterance u is about the number u // 3 + 1, and is bare, "at least" or "exactly" as u % 3 is 0, 1
or 2. Observation o leaves open o / 2 if o is even, and the two nearest numbers if it is odd.
"""

import jax.numpy as jnp
import numpy as np
from memo import memo

from memo_models import finite_log, serve
from worker import read_inputs, read_job

S, depth = read_inputs()["numbers"], read_job()["depth"]
U, Seen, Chattiness = np.arange(3 * len(S)), np.arange(1, 2 * len(S) + 2), np.arange(3)


def true(u, s):
    return jnp.where(u % 3 == 2, s == u // 3 + 1, s >= u // 3 + 1)


def cost(u, c):
    return (2 - c) * jnp.where(u % 3 == 0, 1, 3) / 3


def sees(o, s):
    return 0.9 * (o == 2 * s) + 0.05 * (abs(o - 2 * s) == 1)


def rounded(utility):
    """memo compares utilities exactly, so float32 rounding would break the model's ties."""
    return jnp.round(1024 * utility)


@memo
def literal[u: U, s: S]():
    hearer: knows(u)
    hearer: chooses(s in S, wpp=true(u, s))
    return Pr[hearer.s == s]


@memo
def choice[o: Seen, c: Chattiness, u: U](factor, n):
    speaker: knows(o, c)
    speaker: thinks[world : knows(o), world : chooses(s in S, wpp=sees(o, s))]
    speaker: chooses(
        u in U,
        to_maximize=rounded(
            E[finite_log(literal[u, world.s]() if n == 1 else L[u, world.s](factor, n - 1))]
            - factor * cost(u, c)
        ),
    )
    return Pr[speaker.u == u]


@memo
def L[u: U, s: S](factor, n):
    hearer: knows(s)
    hearer: thinks[
        speaker : given(s in S, c in Chattiness, wpp=1),
        speaker : given(o in Seen, wpp=sees(o, s)),
        speaker : chooses(u in U, wpp=choice[o, c, u](factor, n)),
    ]
    hearer: observes[speaker.u] is u
    return hearer[Pr[speaker.s == s]]


serve(lambda factor: L(factor, depth))
