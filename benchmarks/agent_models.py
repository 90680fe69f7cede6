"""The models as grice `Agent`s. Each takes its inputs and returns the function that is timed.

As in the WebPPL models, choices are cached, and the literal hearer is kept between answers.
"""

from functools import cache

from grice import Agent, Dist, ZeroProbabilityError, infer, joint, sample

import worker
from game_models import numeral_cost, numeral_meanings, seen


def reference(job, meaning, prior, cost):
    utterances, states = map(range, meaning.shape)
    meaning, prior, cost = meaning.tolist(), Dist(states, prior), cost.tolist()
    literal = Agent(credence=prior, kinematics=lambda u, s: meaning[u][s])

    def next_hearer(learn, alpha):
        def utility(u, s):
            return learn(u).score(s) - cost[u]

        @cache
        def choice(s):
            return Agent(options=utterances, credence=[s], utility=utility, alpha=alpha).choice()

        return cache(Agent(credence=prior, kinematics=lambda u, s: choice(s).prob(u)).learn)

    return _tower(cache(literal.learn), next_hearer, job["depth"], utterances, states)


def partial(job, info_prior, credence, meaning, cost):
    utterances, states = map(range, meaning.shape)
    meaning, cost = meaning.tolist(), cost.tolist()
    infos = Dist(range(len(info_prior)), info_prior)
    credences = [Dist(states, weights) for weights in credence]
    assertable = [
        [u for u in utterances if all(meaning[u][s] for s, _ in belief.items())]
        for belief in credences
    ]
    literal = Agent(
        credence=Dist(states, info_prior @ credence), kinematics=lambda u, s: meaning[u][s]
    )

    def next_hearer(learn, parameter):
        alpha, factor = (None, parameter) if job["maximise"] else (parameter, 1)

        def utility(u, s):
            return learn(u).score(s) - factor * cost[u]

        choices = [
            Agent(options=options, credence=belief, utility=utility, alpha=alpha).choice()
            for options, belief in zip(assertable, credences, strict=True)
        ]
        hearer = Agent(credence=infos, kinematics=lambda u, info: choices[info].prob(u))

        @cache
        def learn_state(u):
            return Dist(states, sum(p * credence[info] for info, p in hearer.learn(u).items()))

        return learn_state

    return _tower(cache(literal.learn), next_hearer, job["depth"], utterances, states)


def lexica(job, meaning, prior, cost):
    lexicons, utterances, states = map(range, meaning.shape)
    meaning = meaning.tolist()
    return _uncertain_meaning(
        lambda lexicon, u, s: meaning[lexicon][u][s],
        lexicons,
        utterances,
        states,
        prior,
        cost.tolist(),
    )


def adjective(job, prior):
    heights, costs = range(len(prior)), {"tall": 1, "short": 1, "": 0}

    def true(threshold, u, height):
        return height >= threshold if u == "tall" else height <= threshold if u == "short" else True

    return _uncertain_meaning(true, heights, list(costs), heights, prior, costs)


def _uncertain_meaning(true, lexicons, utterances, states, weights, cost):
    prior, lexicons = Dist(states, weights), Dist(lexicons)

    @cache
    def literal(lexicon, u):
        return Agent(credence=prior, kinematics=lambda u, s: true(lexicon, u, s)).learn(u)

    def answer(alpha):
        @cache
        def choice(lexicon, s):
            return Agent(
                options=[u for u in utterances if true(lexicon, u, s)],
                credence=[s],
                utility=lambda u, s: literal(lexicon, u).score(s) - cost[u],
                alpha=alpha,
            ).choice()

        @cache
        def speaker(s):
            return infer(lambda: sample(choice(sample(lexicons), s)))

        hearer = Agent(credence=prior, kinematics=lambda u, s: speaker(s).prob(u))
        return _tabulate(hearer.learn, utterances, states)

    return answer


def hyperbole(job, prior, upset):
    prices = range(len(prior))
    prior = Dist(prices, prior)
    moods = [Dist({True: chance, False: 1 - chance}) for chance in upset.tolist()]
    questions = Dist(
        [
            lambda price, upset: price,
            lambda price, upset: upset,
            lambda price, upset: (price, upset),
            lambda price, upset: price // 10,
            lambda price, upset: (price // 10, upset),
        ]
    )

    @cache
    def literal(u, question):
        return moods[u].marginal(lambda upset: question(u, upset))

    def answer(alpha):
        @cache
        def choice(question, truth):
            return Agent(
                options=prices,
                credence=[truth],
                utility=lambda u, truth: literal(u, question).score(truth) - (1 if u % 10 else 0),
                alpha=alpha,
            ).choice()

        def speak(price):
            question = sample(questions)
            return sample(choice(question, question(price, sample(moods[price]))))

        speaker = cache(lambda price: infer(lambda: speak(price)))
        hearer = Agent(credence=prior, kinematics=lambda u, price: speaker(price).prob(u))
        return _tabulate(hearer.learn, prices, prices)

    return answer


def numerals(job, numbers):
    states = numbers.tolist()
    meanings = numeral_meanings(states)
    utterances = list(meanings)
    prior, access = Dist(states), Dist({"full": 0.9, "partial": 0.1})
    literal = Agent(credence=prior, kinematics=lambda u, s: s in meanings[u])

    @cache
    def position(state):
        def observe():
            observed = seen(state, sample(access))
            return sample(observed) if isinstance(observed, Dist) else observed

        return joint(seen=infer(observe), chattiness=Dist([0, 1, 2]))

    def next_hearer(learn, factor):
        @cache
        def choice(known):
            def utility(u, s):
                return learn(u).score(s) - factor * numeral_cost(u, known.chattiness)

            credence = prior.given(set(known.seen))
            return Agent(options=utterances, credence=credence, utility=utility).choice()

        speaker = cache(lambda s: infer(lambda: sample(choice(sample(position(s))))))
        return cache(Agent(credence=prior, kinematics=lambda u, s: speaker(s).prob(u)).learn)

    return _tower(cache(literal.learn), next_hearer, job["depth"], utterances, states)


def _tower(literal, next_hearer, depth, utterances, states):
    def answer(parameter):
        learn = literal
        for _ in range(depth):
            learn = next_hearer(learn, parameter)
        return _tabulate(learn, utterances, states)

    return answer


def _tabulate(learn, utterances, states):
    """A hearer's probabilities as [utterance][state]; a row is zero where he has no belief."""

    def row(utterance):
        try:
            belief = learn(utterance)
        except ZeroProbabilityError:
            return [0.0] * len(states)
        return [belief.prob(state) for state in states]

    return [row(utterance) for utterance in utterances]


if __name__ == "__main__":
    worker.serve_one_of(reference, partial, lexica, hyperbole, adjective, numerals)
