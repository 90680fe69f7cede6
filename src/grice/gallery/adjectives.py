"""Gradable adjectives: the hearer infers both the price and the threshold for 'expensive'.

'Expensive' is true if the price p is at least the threshold θ, of which any price is an equally
likely value. Silence ('null') is always true, and free.

    L0(p | u, θ) ∝ ⟦u⟧^θ(p) P(p)
    S1(u | p, θ) ∝ exp(α (log L0(p | u, θ) − C(u)))
    L1(p, θ | u) ∝ P(p) S1(u | p, θ)

Source: Lassiter & Goodman (2013), with the book prices of chapter 5 of the problang textbook
(Scontras, Tessler & Franke).
"""

from grice import Dist, Game, World
from grice.sheets import Displayable

book = Dist({2: 1, 6: 2, 10: 3, 14: 4, 18: 4, 22: 3, 26: 2, 30: 1})


def model(alpha: float = 2, cost: float = 1, prices: Dist = book) -> Game:
    return Game(
        World(price=prices, theta=list(prices)),
        {"expensive": lambda price, theta: price >= theta, "null": True},
        literal_knows="theta",
        about="price",
        alpha=alpha,
        cost={"expensive": cost, "null": 0},
    )


game = model()


def predictions() -> dict[str, Displayable]:
    hearer = game.L(1)
    return {
        "An 'expensive' book probably costs more than most books do.": hearer.table("price"),
        "The threshold is high enough to be worth mentioning, yet low enough to be met.": (
            hearer.table("theta")
        ),
    }
