import math
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from checks import assert_dist

from grice import Dist, GriceError, World, ZeroProbabilityError, condition, factor, infer, sample

die = Dist(range(1, 7))


def test_conditions_and_factors():
    def loaded():
        n = sample(die)
        condition(n > 2)
        factor(0.5 * n)
        return n

    total = sum(math.exp(n / 2) for n in range(3, 7))
    assert_dist(infer(loaded), {n: math.exp(n / 2) / total for n in range(3, 7)})


def test_later_draws_may_depend_on_earlier_ones():
    assert_dist(infer(lambda: sample(range(sample([1, 2])))), {0: 0.75, 1: 0.25})
    assert_dist(infer(lambda: [1]), {(1,): 1})


def test_an_inner_condition_stays_inside():
    def below(n):
        m = sample(die)
        condition(m <= n)
        return m

    def outer():
        n = sample([1, 2])
        return n, sample(infer(lambda: below(n)))

    assert_dist(infer(outer), {(1, 1): 0.5, (2, 1): 0.25, (2, 2): 0.25})


def test_very_low_scores_keep_their_proportions():
    def unlikely():
        n = sample([0, 1])
        factor(-1e6 - n * math.log(3))
        return n

    assert_dist(infer(unlikely), {0: 0.75, 1: 0.25})


def test_a_handler_cannot_swallow_a_failed_condition():
    def careful():
        n = sample(die)
        try:
            condition(n == 2)
        except Exception:
            return None
        return n

    assert_dist(infer(careful), {2: 1})


def test_threads_do_not_share_draws():
    together = threading.Barrier(4, timeout=60)

    def job(offset):
        def model():
            first = sample([0, 1])
            together.wait()
            return offset + first + sample([0, 1])

        return infer(model)

    with ThreadPoolExecutor(4) as pool:
        for offset, dist in enumerate(pool.map(job, range(4))):
            assert_dist(dist, {offset: 0.25, offset + 1: 0.5, offset + 2: 0.25})


def test_mistakes():
    with pytest.raises(GriceError, match="inside infer"):
        sample(die)
    with pytest.raises(GriceError, match="return the Dist"):
        infer(lambda: World(a=[1, 2], state=lambda a: sample(die)))
    with pytest.raises(ZeroProbabilityError, match="No run"):
        infer(lambda: condition(sample(die) > 6))
    with pytest.raises(GriceError, match="nan"):
        infer(lambda: factor(math.nan))
    with pytest.raises(ZeroDivisionError, match="after drawing 3"):
        infer(lambda: 1 / (sample(die) - 3))
