"""The naive Gricean rule, Sauerland, innocent exclusion and RSA, on 'or' and 'at least two'.

The naive rule denies every stronger alternative, and so contradicts 'A or B'. Sauerland (2004)
checks each denial for consistency, but one at a time, which fails on 'at least two'. Fox (2007)
denies only what is innocently excludable: that is consistent, and makes 'or' exclusive. An RSA
hearer needs no check at all, but in the simple model he infers ignorance and not exclusivity.

Source: Schwarz (2023), "RSA models with partially informed speakers", sections 2 to 4.
"""

from collections.abc import Callable

from grice import Dist, Game, Record, World, cell, cross
from grice.language import atoms, extensions
from grice.neogricean import compare
from grice.sheets import Displayable

# 'A or B'. The speaker knows the answer to one of four questions.
A, B = atoms("A", "B")
states = cross("A", "B")
questions: dict[str, Callable[[Record], object]] = {
    "A? B?": lambda s: s,
    "A?": lambda s: s.A,
    "B?": lambda s: s.B,
    "A or B?": lambda s: s.A or s.B,
}
disjunction = Game(
    World(
        state=states,
        access=Dist(list(questions), [0.7, 0.1, 0.1, 0.1]),
        seen=lambda state, access: cell(questions[access], state, states),
    ),
    extensions([A, B, ~A, ~B, A & B, A | B, ~(A | B)], states),
    knows="seen",
    alternatives={A | B: [A, B, A & B]},
)

# 'At least two'. The speaker knows the number, or has narrowed it down to two.
meanings = {}
for n, word in enumerate(["one", "two", "three", "four"], 1):
    meanings[f"at least {word}"] = set(range(n, 5))
    meanings[f"exactly {word}"] = {n}
numerals = Game(
    World(
        state=[1, 2, 3, 4],
        access={"full": 0.9, "partial": 0.1},
        seen=lambda state, access: (
            {state} if access == "full" else Dist([{state, state + d} for d in (-2, -1, 1, 2)])
        ),
    ),
    meanings,
    knows="seen",
)


def predictions() -> dict[str, Displayable]:
    return {
        "The naive rule contradicts 'A or B'; exhaustification makes it exclusive, RSA does not.": (
            compare("A or B", disjunction)
        ),
        "Sauerland's steps are inconsistent on 'at least two'; RSA infers ignorance unaided.": (
            compare("at least two", numerals)
        ),
    }
