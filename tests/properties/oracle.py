"""The mathematics of a game, slowly: every world is listed, and every number is a `Decimal`.

It uses nothing of grice. A distribution is a dict from its possible outcomes to their log
probabilities, and an option worth −∞ is left out. Sums are sorted first, so that symmetric
positions get the very same digits.
"""

import math
from collections import defaultdict
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from functools import cache, lru_cache
from itertools import product
from zlib import crc32

from properties.model import Fn, Pick

ZERO, ONE = Decimal(0), Decimal(1)
LEAST = Decimal("1e-300")  # as a size of terms: utilities that both underflow float64 must tie
IMPOSSIBLE = {"ZeroProbabilityError": 1.0}
SILENT = {"NoOptionError": 1.0}


@cache
def context(digits):
    return Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)


@lru_cache(1 << 16)
def exp(x, digits):
    return context(digits).exp(context(digits).plus(x))


@lru_cache(1 << 16)
def ln(x, digits):
    return context(digits).ln(x)


@lru_cache(1 << 12, typed=True)
def decimal(x):
    """A short number is taken as written, so that 0.1 + 0.2 is 0.3."""
    return Decimal(repr(x)) if len(repr(x)) < 8 else Decimal(x)


def total(numbers):
    return sum(sorted(numbers), ZERO)


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def probabilities(dist):
    return {outcome: math.exp(log) for outcome, log in dist.items()}


class Oracle:
    """The levels of a model's tower, each computed from the one below.

    Logarithms and exponentials have `digits` digits, and sums and products enough more to carry
    them beside the largest utility. A maximiser takes a relative gap below `tie` for a tie. With
    a `noise` seed, inputs and utilities move by up to 1e-15 of themselves, equal numbers alike.
    """

    def __init__(self, model, digits=38, tie=1e-12, noise=None):
        self.model, self.digits, self.tie, self.noise = model, digits, Decimal(tie), noise
        alphas = [model.setting("alpha", level) or 1 for level in range(model.depth + 1)]
        growth = sum(math.log10(a) for a in alphas if 1 < a < math.inf) / 2
        self.context = context(digits + 30 + round(growth))
        self.levels = []
        self.worlds = {
            values: dict(zip(model.variables, values, strict=True))
            for values in product(*(range(v.size) for v in model.variables.values()))
        }
        weights = {name: variable.weights for name, variable in model.variables.items()}
        with localcontext(self.context):
            self.prior, self.log_prior = self.joint(weights)
            other = model.setting("literal_prior")
            self.literal_prior = self.joint(weights | other)[1] if other else self.log_prior

    # Numbers

    def shaken(self, x, cell=()):
        if self.noise is None or x in (0, 1):
            return x
        step = Decimal(crc32(f"{self.noise} {x.normalize()} {cell}".encode()) % 2001 - 1000) / 1000
        return x * (1 + step * Decimal("1e-15"))

    def number(self, spec, w=None, **more):
        """A number, a numeric variable or a function, at a world."""
        if isinstance(spec, str):
            spec = self.model.variables[spec].numbers[self.worlds[w][spec]]
        elif isinstance(spec, Fn):
            spec = spec(self.worlds[w], **more)
        return self.shaken(decimal(spec))

    def cost(self, function, w, u):
        """No symmetry binds two huge costs of an utterance that is cheaper elsewhere."""
        cost = decimal(function(self.worlds[w], utterance=u))
        if self.noise is None or cost < 1e6:
            return self.shaken(cost)
        row = {decimal(x) for cell, x in function.cells.items() if cell[0] == u}
        return self.shaken(cost, self.values(w, function.names[1:]) if min(row) < cost else ())

    def log_weight(self, function, w, u):
        value = self.number(function, w, utterance=u)
        if function.logs:
            return value if value.is_finite() else None
        return self.ln(value) if value else None

    def exp(self, x):
        return exp(x, self.digits)

    def ln(self, x):
        return ln(x, self.digits)

    def excess(self, logs):
        """The largest of some logs, and log Σ exp(log − largest), however small that is."""
        *others, top = sorted(logs)
        rest = sum((self.exp(log - top) for log in others), ZERO)
        return top, (rest if rest.adjusted() < -self.digits else self.ln(1 + rest))

    def normalised(self, logs):
        if not logs:
            return {}
        top, excess = self.excess(logs.values())
        return {outcome: log - top - excess for outcome, log in logs.items()}

    def pooled(self, pairs):
        """The distribution of outcomes that may repeat, from their log weights."""
        return self.normalised(
            {key: sum(self.excess(logs)) for key, logs in grouped(pairs).items()}
        )

    def choose(self, worth, alpha, salience=None):
        """P(option) ∝ salience · exp(α · utility), from each option's (utility, size of terms)."""
        salience = dict.fromkeys(worth, ZERO) if salience is None else salience
        worth = {option: pair for option, pair in worth.items() if salience[option] is not None}
        if not worth:
            return {}
        if alpha is not None and alpha != math.inf:
            alpha = self.number(alpha)
            return self.normalised({o: salience[o] + alpha * u for o, (u, _) in worth.items()})
        most, its_size = max(worth.values())
        best = [
            o for o, (u, size) in worth.items() if most - u <= self.tie * (size + its_size + LEAST)
        ]
        return self.normalised({option: salience[option] for option in best})

    # Worlds

    def joint(self, weights):
        """Each possible world's probability, Π P(variable | its parents), and the log of that."""
        prior = {}
        for w, world in self.worlds.items():
            if all(function(world) for function in weights.values()):
                prior[w] = ONE
                for name, function in weights.items():
                    values = range(self.model.variables[name].size)
                    row = total(self.number(function, w, **{name: v}) for v in values)
                    prior[w] *= self.number(function, w) / row
        return prior, {w: self.ln(p) for w, p in prior.items()}

    def possible(self, names):
        return {self.values(w, names) for w in self.prior}

    def values(self, w, question):
        world = self.worlds[w]
        return tuple(world[q] if isinstance(q, str) else q(world) for q in question)

    def marginal(self, belief, question):
        return self.pooled((self.values(w, question), log) for w, log in belief.items())

    def updated(self, prior, likelihood, told):
        """Bayes' rule, for each value of what he is told under which the evidence is possible."""
        logs = defaultdict(dict)
        for w, log in prior.items():
            if (evidence := likelihood(w)) is not None:
                logs[self.values(w, told)][w] = log + evidence
        return {key: self.normalised(row) for key, row in logs.items()}

    # Levels

    def level(self, n):
        with localcontext(self.context):
            while len(self.levels) <= n:
                kind = Speaker if self.model.speaks(len(self.levels)) else Hearer
                self.levels.append(kind(self, len(self.levels)))
        return self.levels[n]

    def answer(self, level, query):
        """Probabilities by outcome: all the possible outcomes, and no others."""
        with localcontext(self.context):
            return getattr(self.level(level), query[0])(*query[1:])

    def specified(self, level, query, answer):
        """Another's answer, less a table's rows for an agent who knows something of prior 0."""
        if query[0] != "table":
            return answer
        given = query[1] if self.model.speaks(level) else self.model.told(level)
        rows = self.possible(given)
        return {cell: p for cell, p in answer.items() if cell[: len(given)] in rows}


class Hearer:
    """`beliefs[u][told]` is his posterior over worlds; it is absent if he thought u impossible."""

    def __init__(self, oracle, level):
        self.oracle, self.level = oracle, level
        self.told = oracle.model.told(level)
        self.beliefs = [self.interpret(u) for u in range(oracle.model.words)]
        self.about = cache(self.about)
        self.acts = {}

    def interpret(self, u):
        o, model = self.oracle, self.oracle.model

        def literal():
            return o.updated(
                o.literal_prior, lambda w: o.log_weight(model.meaning, w, u), self.told
            )

        if self.level == 0:
            beliefs = literal()
            if model.bottom == "agent":
                return beliefs
        else:
            speaker = o.levels[self.level - 1]
            others = model.setting("alternatives", self.level).get(u, range(model.words))
            options = frozenset([u, *others])
            beliefs = o.updated(
                o.log_prior,
                lambda w: speaker.among(o.values(w, speaker.known), options).get(u),
                self.told,
            )
        surprise = model.setting("surprise", self.level)
        if surprise == "literal":
            beliefs = literal() | beliefs
        if surprise == "prior":
            prior = o.log_prior if self.level else o.literal_prior
            beliefs = o.updated(prior, lambda w: ZERO, self.told) | beliefs
        if self.level and (guess := model.setting("guess", self.level)):
            beliefs = {told: self.settle(belief, guess) for told, belief in beliefs.items()}
        return beliefs

    def settle(self, belief, names):
        """Share evenly among the likeliest values; within each, the proportions stay."""
        o = self.oracle
        marginal = o.marginal(belief, names)
        best = o.choose({x: (o.exp(o.shaken(log)),) * 2 for x, log in marginal.items()}, None)
        cells = {w: o.values(w, names) for w in belief}
        return o.normalised({w: belief[w] - marginal[x] for w, x in cells.items() if x in best})

    def about(self, u, told, question):
        return self.oracle.marginal(self.beliefs[u][told], question.items)

    def expect(self, u, told, quantity, **more):
        """His expectation of a quantity, and of its absolute value."""
        o = self.oracle
        terms = [
            o.exp(log) * o.number(quantity, w, **more) for w, log in self.beliefs[u][told].items()
        ]
        return total(terms), total(map(abs, terms))

    def act(self, u, told, acts):
        if (u, told, id(acts)) not in self.acts:
            payoff = acts.hearer_payoff or acts.payoff
            worth = {a: self.expect(u, told, payoff, action=a) for a in range(acts.count)}
            self.acts[u, told, id(acts)] = self.oracle.choose(worth, acts.alpha)
        return self.acts[u, told, id(acts)]

    # Queries

    def learn(self, u, told):
        return probabilities(self.beliefs[u][told]) if told in self.beliefs[u] else IMPOSSIBLE

    def marginal(self, u, told, names):
        if told not in self.beliefs[u]:
            return IMPOSSIBLE
        cells = grouped((self.oracle.values(w, names), p) for w, p in self.learn(u, told).items())
        return {cell: math.fsum(ps) for cell, ps in cells.items()}

    def event(self, u, told, names, values):
        if told not in self.beliefs[u]:
            return IMPOSSIBLE
        return {"event": self.marginal(u, told, names).get(values, 0.0)}

    def table(self, names):
        return {
            (*told, u, *cell): p
            for u, beliefs in enumerate(self.beliefs)
            for told in beliefs.keys() & self.oracle.possible(self.told)
            for cell, p in self.marginal(u, told, names).items()
        }


class Question:
    """A question that can be a key: its functions are dicts, so it is told apart by identity."""

    def __init__(self, items):
        self.items = items

    def __hash__(self):
        return id(self.items)

    def __eq__(self, other):
        return self.items is other.items


class Speaker:
    """`worth[position][u]` is her expected utility, net of cost, and the size of its terms."""

    def __init__(self, oracle, level):
        self.oracle, self.level = oracle, level
        model = oracle.model
        self.known = model.known(level)
        self.alpha = model.setting("alpha", level) if level else 1
        salience = model.setting("salience", level) if level else None
        self.words = frozenset(range(model.words))
        self.worth, self.salience = {}, {}
        prior = oracle.prior
        for position, worlds in grouped((oracle.values(w, self.known), w) for w in prior).items():
            mass = total(prior[w] for w in worlds)
            credence = {w: prior[w] / mass for w in worlds}
            worth = {u: self.expected_utility(u, credence) for u in self.words}
            self.worth[position] = {u: pair for u, pair in worth.items() if pair}
            if salience:
                self.salience[position] = {
                    u: oracle.log_weight(salience, worlds[0], u) for u in worth
                }
        self.among = cache(self.among)

    def expected_utility(self, u, credence):
        o, model = self.oracle, self.oracle.model
        here = next(iter(credence))  # what she knows is the same in all her worlds
        if self.level == 0:
            logs = {w: o.log_weight(model.meaning, w, u) for w in credence}
            if None in logs.values():
                return None
            return total(credence[w] * log for w, log in logs.items()), ZERO
        hearer = o.levels[self.level - 1]
        told = o.values(here, hearer.told)
        if told not in hearer.beliefs[u]:
            return None
        cost = model.setting("cost", self.level)
        utility = -o.cost(cost, here, u) if cost else ZERO
        size = abs(utility)
        for part in model.setting("utility", self.level):
            weight = math.prod((o.number(weight, here) for weight in part.weights), start=ONE)
            if weight:
                terms = {w: self.term(part, hearer, u, told, w) for w in credence}
                if None in terms.values():
                    return None
                utility += weight * o.shaken(total(p * terms[w][0] for w, p in credence.items()))
                size += abs(weight) * total(p * abs(terms[w][1]) for w, p in credence.items())
        return utility, size

    def term(self, part, hearer, u, told, w):
        """A part of her utility if she says u in world w, and the size of its terms."""
        o = self.oracle
        if part.kind == "Truth":
            log = o.log_weight(o.model.meaning, w, u)
            return None if log is None else (log, log)
        if part.kind == "plain":
            return (o.number(part.of, w, utterance=u),) * 2
        if part.kind == "Expectation":
            return hearer.expect(u, told, part.of)
        if part.kind == "Payoff":
            acts = hearer.act(u, told, part.of).items()
            gains = [o.exp(log) * o.number(part.of.payoff, w, action=a) for a, log in acts]
            return total(gains), total(map(abs, gains))
        question = part.of or o.model.setting("about", self.level)
        if isinstance(question, Pick):
            question = question.questions[question.which(o.worlds[w])]
        belief = hearer.about(u, told, Question(question))
        log = belief.get(o.values(w, question))
        if part.kind == "Accuracy":
            return None if log is None else (log, log)
        right = ZERO if log is None else o.exp(log)
        if part.kind == "Success":
            return right, right
        squares = total(o.exp(log) ** 2 for log in belief.values())
        return 2 * right - squares - 1, 2 * right + squares + 1

    def among(self, position, options):
        worth = {u: pair for u, pair in self.worth[position].items() if u in options}
        return self.oracle.choose(worth, self.alpha, self.salience.get(position))

    # Queries

    def choice(self, position, options=None):
        return probabilities(self.among(position, frozenset(options or self.words))) or SILENT

    def says(self, names, values):
        o = self.oracle
        worlds = [w for w in o.prior if o.values(w, names) == values]
        if not worlds:
            return IMPOSSIBLE
        if set(self.known) <= set(names):
            return self.choice(o.values(worlds[0], self.known))
        said = o.pooled(
            (u, o.log_prior[w] + log)
            for w in worlds
            for u, log in self.among(o.values(w, self.known), self.words).items()
        )
        return probabilities(said) or SILENT

    def table(self, names):
        said = {row: self.says(names, row) for row in self.oracle.possible(names)}
        return {(*row, u): p for row, ps in said.items() if ps != SILENT for u, p in ps.items()}
