"""What a program on today's Python may give to grice, or ask of it."""

import inspect
import subprocess
import sys

import pytest

import grice
from grice import Dist, Game, World, infer, mem, sample

SCALAR = {"some": {"part", "all"}, "all": {"all"}}


def test_an_annotation_need_not_be_defined():
    def cost(utterance: Undefined) -> Undefined:  # noqa: F821
        return 0

    def part(alpha: Undefined):  # noqa: F821
        return Game(["part", "all"], SCALAR, alpha=alpha, cost=cost).L(1).learn("some").prob("part")

    assert grice.sweep(part, {"alpha": [1]})["value"][0] == pytest.approx(0.75)
    assert infer(lambda: mem(cost)(sample([1, 2]))).prob(0) == 1


def test_a_frozendict_is_a_dict():
    def game(kind):
        degrees = kind(some=kind(part=1, all=0.5), all=kind(all=1))
        noise = kind(some=kind(some=0.9, all=0.1), all=kind(all=1))
        world = World(state=kind(part=1, all=2), mood=lambda state: Dist(kind(calm=1, keen=3)))
        settings = {"cost": kind(all=0.3), "lapse": kind(speaker=0.1), "knows": "state"}
        return Game(world, degrees, alpha=2, channel=noise, **settings)

    frozen, plain = (game(kind).L(2).table("state", "mood").array for kind in (frozendict, dict))
    assert frozen == pytest.approx(plain)


def test_a_frozendict_is_a_record():
    red, blue = frozendict(colour="red", size=1), frozendict(colour="blue", size=1)
    dist = Dist({red: 1, blue: 3})
    for event in red, dict(red), {red}, [red], frozendict(colour="red"), lambda r: r == red:
        assert dist.prob(event) == pytest.approx(0.25)
    game = Game([red, blue], {"it": True, "red": {red}}, alpha=1)
    assert game.S(1).choice(state=red).prob("red") == pytest.approx(2 / 3)
    assert game.L(1).learn("it").marginal("state").prob(blue) == pytest.approx(0.75)


@pytest.mark.parametrize("name", ["", "analysis", "fitting", "language", "neogricean", "plot"])
def test_every_public_signature_can_be_inspected(name):
    module = getattr(grice, name) if name else grice
    public = [getattr(module, each) for each in module.__all__]
    classes = [each for each in public if inspect.isclass(each)]
    members = [member for kind in classes for _, member in inspect.getmembers_static(kind)]
    functions = [inspect.unwrap(each) for each in public + members if callable(each)]
    signatures = [inspect.signature(each) for each in functions if inspect.isfunction(each)]
    assert signatures


def test_a_subpackage_is_an_attribute():
    code = "import grice; print(grice.gallery.__name__, grice.fitting.fit is grice.fit)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "grice.gallery True\n"
