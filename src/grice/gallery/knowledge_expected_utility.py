"""Speaker knowledge: 'some' suggests 'not all' only as far as the speaker has seen the apples.

Of n apples, s are red. The speaker looks at a of them and finds o red, with hypergeometric
probability H(o | s, a). Her weight w(u) makes silence ('null') a last resort.

    L0(s | u)       ∝ ⟦u⟧(s) P(s)
    S1(u | a, o)    ∝ w(u) exp(α Σ_s P(s | a, o) log L0(s | u))
    L1(s, a, o | u) ∝ P(s) H(o | s, a) S1(u | a, o)

Source: Goodman & Stuhlmüller (2013), as in the second knowledge model of chapter 2 of the
problang textbook (Scontras, Tessler & Franke).
"""

from math import comb

from grice import Dist, Game, World
from grice.sheets import Displayable


def model(alpha: float = 1, base_rate: float = 0.8, n: int = 3) -> Game:
    def observed(state: int, access: int) -> Dist:
        return Dist({o: comb(state, o) * comb(n - state, access - o) for o in range(access + 1)})

    binomial = {s: comb(n, s) * base_rate**s * (1 - base_rate) ** (n - s) for s in range(n + 1)}
    return Game(
        World(state=binomial, access=range(n + 1), observed=observed),
        {"all": {n}, "some": range(1, n + 1), "none": {0}, "null": True},
        knows=["access", "observed"],
        alpha=alpha,
        salience={"all": 1, "some": 1, "none": 1, "null": 1e-7},
    )


game = model()


def predictions() -> dict[str, Displayable]:
    after_some = game.L(1).learn("some")
    return {
        "The speaker says only what she knows to be true.": game.S(1).table("access", "observed"),
        "If she has seen all three apples, 'some' makes it less likely that all are red.": (
            after_some.given({"access": 3}).marginal("state")
        ),
        "If she has seen only one, it does not.": after_some.given({"access": 1}).marginal("state"),
    }
