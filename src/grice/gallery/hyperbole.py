"""Hyperbole and halo: a wildly high price conveys displeasure, and a round one is approximate.

The speaker knows a kettle's price p and her valence v (is she upset?). She wants the hearer to get
the answer to her question q right, which a false number may achieve. Sharp numbers cost more.

    L0(p, v | u)    = [p = u] P(v | p)
    S1(u | p, v, q) ∝ exp(α (log L0(q(p, v) | u) − C(u)))
    L1(p, v | u)    ∝ P(p) P(v | p) Σ_q S1(u | p, v, q)

Source: Kao, Wu, Bergen & Goodman (2014), with the priors of chapter 3 of the problang textbook
(Scontras, Tessler & Franke).
"""

from grice import Dist, Game, World
from grice.sheets import Displayable

prices = [50, 51, 500, 501, 1000, 1001, 5000, 5001, 10000, 10001]
weights = [0.4205, 0.3865, 0.0533, 0.0538, 0.0223, 0.0211, 0.0112, 0.0111, 0.0083, 0.012]
upset = {50: 0.3173, 500: 0.792, 1000: 0.8933, 5000: 0.9524, 10000: 0.9864}
questions = {
    "price": ["price"],
    "valence": ["valence"],
    "price and valence": ["price", "valence"],
    "rough price": ["rough"],
    "rough price and valence": ["rough", "valence"],
}

world = World(
    price=Dist(prices, weights),
    rough=lambda price: round(price, -1),
    valence=lambda rough: Dist({True: upset[rough], False: 1 - upset[rough]}),
    qud=list(questions),
)


def model(alpha: float = 1, sharp_cost: float = 1) -> Game:
    return Game(
        world,
        lambda utterance, price: utterance == price,
        utterances=prices,
        about=lambda qud: questions[qud],
        alpha=alpha,
        cost=lambda utterance: 0 if utterance % 10 == 0 else sharp_cost,
    )


game = model()


def predictions() -> dict[str, Displayable]:
    hearer = game.L(1)
    return {
        "Told that the kettle cost 10000, the hearer suspects that it cost far less.": (
            hearer.learn(10000).marginal("price")
        ),
        "He is fairly sure that the speaker is upset.": hearer.learn(10000).marginal("valence"),
        "He takes a sharp number such as 51 more literally than a round one such as 50.": (
            hearer.table("price")
        ),
    }
