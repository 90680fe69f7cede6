"""Random products in every form of storage and order of axes, against whole arrays."""

import numpy as np
from properties.compare import AGREED

from grice.maths.axes import Axis, Coding
from grice.maths.credence import Credence
from grice.maths.factor import Factor, weights_factor
from grice.maths.joining import group
from grice.maths.product import Product


def some(random, axes, least=1):
    picked = random.permutation(len(axes))[: random.integers(least, len(axes) + 1)]
    return tuple(sorted(axes[at] for at in picked))


def spread(array, own, axes):
    return array.reshape([axis.size if axis in own else 1 for axis in axes])


def random_factor(random, own, widths):
    """A factor, and its logarithms."""
    shape = [axis.size for axis in own]
    positive = random.random(shape) < random.choice([0.05, 0.3, 0.8, 1, 1])
    logs = np.where(positive, -random.choice(widths) * random.random(shape), -np.inf)
    form, power = random.integers(3), random.choice([1, 1, 2.5])
    if form == 0:
        return Factor(own, positive), np.where(positive, 0.0, -np.inf)
    if form == 1 and logs[positive].min(initial=0) > -700:
        return weights_factor(own, np.exp(logs)) ** power, logs * power
    return Factor(own, logs) ** power, logs * power


def random_coding(random, parents):
    axis = Axis(int(random.integers(1, 9)), "cell")
    return Coding(axis, parents, random.integers(axis.size, size=[a.size for a in parents]))


def random_product(random, axes, widths):
    """A product of which one factor may repeat its rows, and its logarithms over all the axes."""
    factors, total = [], np.zeros([axis.size for axis in axes], np.longdouble)
    for _ in range(random.integers(1, 4)):
        own = some(random, axes)
        factor, logs = random_factor(random, own, widths)
        factors.append(factor)
        total += spread(logs, own, axes)
    if random.random() < 0.5:
        coding = random_coding(random, some(random, axes))
        across = some(random, [axis for axis in axes if axis not in coding.parents], 0)
        own = tuple(sorted([*across, coding.axis]))
        factor, logs = random_factor(random, own, widths)
        factors.append(factor.substitute(coding))
        index = [spread(np.arange(axis.size), [axis], axes) for axis in across]
        index.insert(own.index(coding.axis), spread(coding.codes, coding.parents, axes))
        total += logs[tuple(index)]
    return Product(factors), total


def log_sum(logs, over):
    return np.logaddexp.reduce(logs, over, initial=-np.inf) if over else logs


def check_layout(seed):
    random = np.random.default_rng(seed)
    axes = tuple(sorted(Axis(int(random.integers(1, 8)), name) for name in "abcd"))
    widths = [1, 30] if seed % 3 else [1, 400, 5000]
    product, logs = random_product(random, axes, widths)
    summed = some(random, axes)
    kept = tuple(axis for axis in axes if axis not in summed)
    over = tuple(axes.index(axis) for axis in summed)

    def same(got, expected):
        np.testing.assert_allclose(got, expected.astype(float), rtol=1e-12, atol=1e-10)

    same(product.sum(summed).logs(kept), log_sum(logs, over))
    same(product.exp(axes), np.exp(logs))

    coding = random_coding(random, summed)
    cells = [spread(coding.codes == at, summed, axes) for at in range(coding.axis.size)]
    pooled = [log_sum(np.where(cell, logs, -np.inf), over) for cell in cells]
    target = tuple(sorted([*kept, coding.axis]))
    same(group(product, coding).logs(target), np.stack(pooled, target.index(coding.axis)))

    own = tuple(sorted({*some(random, axes), *summed}))
    term, amounts = random_factor(random, own, widths)
    amounts = spread(amounts, own, axes)
    mean = (np.exp(logs) * np.where(amounts == -np.inf, 0, amounts)).sum(over)
    doomed = ((logs > -np.inf) & (amounts == -np.inf)).any(over)
    got = Product([Credence(product, summed).expect(term)]).logs(kept)
    same(got, np.where(doomed, -np.inf, mean))
    return AGREED
