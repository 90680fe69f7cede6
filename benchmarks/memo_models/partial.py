"""A partly informed speaker, who either takes a softmax or maximises."""

import jax
import numpy as np
from memo import memo

from memo_models import at, finite_log, read_inputs, serve
from worker import read_job

inputs, job = read_inputs(), read_job()
Infos = np.arange(len(inputs["info_prior"]))
U, S = map(np.arange, inputs["meaning"].shape)


@memo
def L0[u: U, s: S](meaning: ..., info_prior: ..., credence: ...):
    hearer: knows(u, s)
    hearer: thinks[
        world : chooses(i in Infos, wpp=at(info_prior, i)),
        world : chooses(s in S, wpp=at(credence, i, s)),
        world : forgets_about(i),
    ]
    hearer: observes_that[at(meaning, u, world.s)]
    return hearer[Pr[world.s == s]]


@memo
def softmax_speaker[i: Infos, u: U](alpha, score: ..., credence: ..., cost: ...):
    speaker: knows(i)
    speaker: thinks[world : knows(i), world : chooses(s in S, wpp=at(credence, i, s))]
    speaker: chooses(u in U, wpp=1 * exp(alpha * (E[at(score, u, world.s)] - at(cost, u))))
    return Pr[speaker.u == u]


@memo
def maximising_speaker[i: Infos, u: U](factor, score: ..., credence: ..., cost: ...):
    speaker: knows(i)
    speaker: thinks[world : knows(i), world : chooses(s in S, wpp=at(credence, i, s))]
    speaker: chooses(u in U, to_maximize=E[at(score, u, world.s)] - factor * at(cost, u))
    return Pr[speaker.u == u]


choice = maximising_speaker if job["maximise"] else softmax_speaker


@memo
def L[u: U, s: S](parameter, score: ..., info_prior: ..., credence: ..., cost: ...):
    hearer: knows(s)
    hearer: thinks[
        world : chooses(i in Infos, wpp=at(info_prior, i)),
        world : chooses(s in S, wpp=at(credence, i, s)),
        world : chooses(u in U, wpp=choice[i, u](parameter, score, credence, cost)),
        world : forgets_about(i),
    ]
    hearer: observes[world.u] is u
    return hearer[Pr[world.s == s]]


def tower(parameter, meaning, info_prior, credence, cost):
    """A loop, because XLA stores a whole [info, utterance, state] table if it is unrolled."""

    def next_level(_, hearer):
        return L(parameter, finite_log(hearer), info_prior, credence, cost)

    return jax.lax.fori_loop(0, job["depth"], next_level, L0(meaning, info_prior, credence))


serve(tower, inputs["meaning"], inputs["info_prior"], inputs["credence"], inputs["cost"])
