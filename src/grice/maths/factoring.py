"""Products of rational powers of whole numbers, some of which are far too long to factor."""

from functools import lru_cache
from math import log2, prod
from typing import Any

from flint import fmpq, fmpz

from grice import limits
from grice.maths.arithmetic import Exhausted

type Powers = dict[Any, Any]
"""Whole numbers above 1, and the power of each. Those below `FACTORED` are primes."""

FACTORED = 1 << 40

_SMALL_PRIMES = prod([fmpz(n) for n in range(1000) if fmpz(n).is_prime()])


@lru_cache(maxsize=1024)
def factors(whole: int) -> Powers:
    """A number's prime factors. What is left of a large one stays as it is."""
    rest, found = fmpz(whole), {}
    for prime, _ in rest.gcd(_SMALL_PRIMES).factor() if whole >= FACTORED else ():
        rest, times = _without(prime, rest)
        found[int(prime)] = fmpq(times)
    last = [(rest, 1)] if rest >= FACTORED else rest.factor()
    return {**found, **{int(each): fmpq(times) for each, times in last}}


def coprime(powers: Powers) -> Powers:
    """The same product, of numbers that have no factor in common. It is 1 only if it is empty."""
    waiting, done = [(fmpz(whole), power) for whole, power in powers.items()], list[Any]()
    steps = 0.0
    while waiting:
        whole, power = waiting.pop()
        if whole == 1 or not power:
            continue
        for at, (other, theirs) in enumerate(done):
            steps += 1 + (max(whole, other).bit_length() / 300) ** 1.4
            if steps > limits.precision:
                raise Exhausted
            if (common := whole.gcd(other)) > 1:
                del done[at]
                (whole, mine), (other, times) = _without(common, whole), _without(common, other)
                waiting += [
                    (other, theirs),
                    (whole, power),
                    (common, mine * power + times * theirs),
                ]
                break
        else:
            done.append((whole, power))
    return {n: k * power for whole, power in done for n, k in factors(int(whole)).items()}


def whole_powers(powers: Powers) -> tuple[list[tuple[int, int]], Powers]:
    """A product as whole powers, and roots that make an irrational number, if there are any."""
    wholes = [(whole, int(power.floor())) for whole, power in powers.items()]
    parts = {whole: power - power.floor() for whole, power in powers.items() if power.q != 1}
    if all(whole < FACTORED for whole in parts):
        return wholes, parts
    roots = {}
    for whole, power in coprime(parts).items():
        root = fmpz(whole).root(int(power.q)) if power.q < whole.bit_length() else fmpz(1)
        if root > 1 and root ** int(power.q) == whole:
            wholes.append((int(root), int(power.p)))
        else:
            wholes.append((whole, int(power.floor())))
            roots[whole] = power - power.floor()
    return wholes, roots


def multiplied(powers: list[tuple[int, int]]) -> Any:
    """The product of whole powers, as a fraction; None if that might pass `limits.digits`."""
    sides = [[(whole, side * k) for whole, k in powers if side * k > 0] for side in (1, -1)]
    if any(
        sum([min(k, 1 << 60) * log2(n) for n, k in each]) > limits.digits * log2(10)
        for each in sides
    ):
        return None
    top, bottom = (prod([fmpz(n) ** k for n, k in each]) for each in sides)
    return fmpq(top, bottom)


def _without(divisor: Any, whole: Any) -> tuple[Any, int]:
    """What is left after dividing as often as possible, and how often: perhaps thousands."""
    times, step = 0, 1
    while step:
        quotient, remainder = divmod(whole, divisor**step)
        whole, times = (whole, times) if remainder else (quotient, times + step)
        step = step // 2 if remainder else 2 * step
    return whole, times
