"""Plural predication: is 'the boxes are heavy' about each box, or about them all together?

The state s gives three weights. The reading z says whether 'heavy' is collective, and sets a
threshold for one box (θ_d) and one for the total (θ_c). The total is judged with noise σ. The
hearer is told whether the speaker knows each weight or only the total, which gives her belief B.

    L0(s | u, z) ∝ ⟦u⟧ᶻ(s)
    S1(u | B, z) ∝ exp(α (Σ_s B(s) log L0(s | u, z) − C(u)))
    L1(s, z | u) ∝ P(z) S1(u | B, z)

Source: Scontras & Goodman (2017), as in chapter 6 of the problang textbook
(Scontras, Tessler & Franke).
"""

from itertools import product
from math import copysign, exp, sqrt

from grice import Dist, Game, World
from grice.sheets import Displayable

states = list(product([2, 3, 4], repeat=3))
world = World(
    state=states,
    collective={True: 0.8, False: 0.2},
    theta_d=[1, 2, 3],
    theta_c=Dist(states).marginal(lambda state: sum(state) - 1),
    informed=[True, False],
    seen=lambda state, informed: state if informed else sum(state),
)


def erf(x: float) -> float:
    """The textbook's approximation (Abramowitz & Stegun 7.1.26), on which its figures rest."""
    a = [0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429]
    t = 1 / (1 + 0.3275911 * abs(x))
    return copysign(1 - sum(c * t**n for n, c in enumerate(a, 1)) * exp(-x * x), x)


def model(alpha: float = 10, sigma: float = 1) -> Game:
    def each(state: tuple[int, ...], theta_d: int) -> bool:
        return min(state) > theta_d

    def together(state: tuple[int, ...], theta_c: int) -> float:
        return 1 - (1 + erf((theta_c - sum(state)) / (sigma * sqrt(2)))) / 2

    def heavy(state: tuple[int, ...], collective: bool, theta_d: int, theta_c: int) -> float:
        return together(state, theta_c) if collective else each(state, theta_d)

    return Game(
        world,
        {"null": True, "heavy": heavy, "each-heavy": each, "together-heavy": together},
        knows="seen",
        common="informed",
        literal_knows=["collective", "theta_d", "theta_c"],
        alpha=alpha,
        cost={"null": 0, "heavy": 1, "each-heavy": 2, "together-heavy": 2},
    )


game = model()


def predictions() -> dict[str, Displayable]:
    return {
        "'Heavy' is more likely to be collective if the speaker knows only the total.": (
            model(sigma=0.01).L(1).table("collective").at(utterance="heavy")
        ),
        "It is less likely to be collective if the total is hard to judge (σ = 3).": (
            model(sigma=3).L(1).table("collective").at(utterance="heavy")
        ),
    }
