"""A quick seeded sample of each comparison. `campaign.py` makes the same ones at length."""

import pytest
from properties import checks
from properties.compare import AGREED

SEEDS = {
    "game": range(250),
    "deep_game": range(20),
    "exact": range(24),
    "jax": range(4),
    "jax_from_zero": range(3),
    "large_game": range(12),
    "sharp_game": range(6, 14),
    "large_exact": range(2),
    "largest_game": range(6),
    "large_jax": range(2),
    "rich_game": range(100),
    "rich_deep": range(4),
    "rich_exact": range(10),
    "rich_jax": range(2, 3),
    "conversation": range(40),
    "conversation_exact": range(5),
    "conversation_jax": range(1),
    "next_turn": range(20),
    "reply": range(15),
    "dense": range(2),
    "convergence": range(20),
    "agents": range(60),
}


@pytest.mark.parametrize("kind", checks.KINDS)
def test_random_models_agree_with_the_oracle(kind):
    """A wrong answer raises. Few answers may be rightly refused, NaN or beyond the oracle."""
    if "jax" in kind:
        pytest.importorskip("jax")
    verdicts = [checks.run(kind, seed)[0] for seed in SEEDS[kind]]
    agreed = sum(verdict.startswith(AGREED) for verdict in verdicts)
    assert agreed >= 0.75 * len(verdicts), verdicts
