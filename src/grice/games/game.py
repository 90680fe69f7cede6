"""A language and a world, declared once."""

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any, Never

from grice import limits
from grice.errors import check_choice, check_whole, listed
from grice.games.convergence import Convergence, find_convergence
from grice.games.family import Member
from grice.games.guess import Guess
from grice.games.hearer import Hearer
from grice.games.level import Level, read_level
from grice.games.quantity import snapshot
from grice.games.rules import DEFAULTS, Rules, check_game_settings
from grice.games.speaker import Speaker
from grice.games.variable import project
from grice.games.world import World
from grice.maths.axes import reorder, union, without
from grice.portable import Portable
from grice.probability.numbers import is_number, rationality
from grice.probability.table import Table
from grice.probability.values import Value
from grice.sheets import Displayable, Part, Sheet


class Game(Displayable, Portable):
    """A world and a language, with a speaker and a hearer at every level.

    `world` is a `World` or a hearer's belief; a list, dict or `Dist` stands for the one variable
    "state". `meanings` is a dict from utterances to extensions, dicts of degrees or functions; a
    function of `utterance` and variables, or an array, with `utterances`; a `Table`; or a
    DataFrame. Functions ask for variables by parameter name.

    The speaker:

    - `alpha`: the α of her softmax, which may be a variable, function or `Table`; without it she
      maximises.
    - `knows`: the variables that she knows; by default, all.
    - `unsure_of`: variables that she does not know, even if a hearer is told them.
    - `credence`: a prior of her own, spelt like `literal_prior`, to condition on what she knows.
    - `about`: what she wants the hearer to get right: a variable, a list of them, or a function
      that picks such a question from what she knows.
    - `utility`: what she cares about instead of `Accuracy()`.
    - `cost`, inside α, and `salience`, a weight outside it: a dict, function or `Table`. With
      `salience=Usage()`, she leans to what the previous speaker says often.

    The hearer:

    - `literal_knows`: what the literal hearer is told, and later ones must infer.
    - `literal_prior`: other weights for the state, or a dict of them by variable, for him alone.
    - `common`: what everybody knows.
    - `alternatives`: for an utterance, the options that he takes the speaker to have had.
    - `surprise`: "literal" or "prior", what he believes after an utterance he thought impossible.
    - `guess`: variables on whose likeliest values he settles, above level 0; or a `Guess`.

    Between them:

    - `channel`: what is heard for each `utterance`, as a function, a dict or a `Table`.
    - `lapse`: the chance that she says anything at all, and that he keeps his prior; or a dict
      with the keys "speaker" and "hearer".

    >>> game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}}, alpha=1)
    >>> round(game.L(1).learn("some").prob("part"), 9)
    0.75
    """

    def __init__(
        self,
        world: Any,
        meanings: Any,
        *,
        utterances: Iterable[Value] | None = None,
        alpha: Any = None,
        knows: str | Iterable[str] | None = None,
        about: Any = "state",
        utility: Any = None,
        cost: Any = None,
        salience: Any = None,
        literal_knows: str | Iterable[str] | None = None,
        literal_prior: Any = None,
        common: str | Iterable[str] | None = None,
        alternatives: Mapping[Value, Iterable[Value]] | None = None,
        surprise: str | None = None,
        guess: str | Iterable[str] | Guess | None = None,
        channel: Any = None,
        unsure_of: str | Iterable[str] | None = None,
        credence: Any = None,
        lapse: Any = None,
        **unknown: Never,
    ) -> None:
        arguments = locals()
        check_game_settings(unknown, DEFAULTS, "A game")
        self._start(Rules({name: snapshot(arguments[name]) for name in DEFAULTS}))

    def _start(self, rules: Rules, member: Member | None = None) -> None:
        rules.check_nothing_idle()
        rules.hearer_lapse(rules.common)
        self.rules, self._member = rules, member or Member()
        self._hearers = {0: Hearer.literal(rules)}
        self._speakers = {0: Speaker.literal(rules)}

    def replace(self, /, **settings: Any) -> Game:
        """The same game with some settings changed.

        It answers as a new game would. A function that is not given again is called again only
        if it meets new values.
        """
        game = Game.__new__(Game)
        rules = self.rules.replace(settings, DEFAULTS, "A game")
        game._start(rules, self._member.relative(rules, settings))
        return game

    def exact(self, digits: int | None = None) -> Game:
        """The same game, answering in `Fraction`s, or in `Decimal`s of so many certified digits.

        A float such as 0.9 or 1/3 means that fraction. Where an answer is no fraction, an error
        names the setting that is the cause.

        >>> game = Game(["part", "all"], {"some": {"part", "all"}, "all": {"all"}}, alpha=1)
        >>> game.exact().L(1).learn("some").prob("all")
        Fraction(1, 4)
        >>> game.replace(alpha=0.5).exact(digits=20).S(1).choice(state="all").prob("some")
        Decimal('0.41421356237309504880')
        """
        if digits is not None:
            check_whole(1, digits=digits)
            limits.check("digits", "This precision", {"digits": int(digits)}, "Ask for fewer")
        game, wanted = Game.__new__(Game), inf if digits is None else int(digits)
        game._start(self.rules.replace({"digits": wanted}, ["digits"], "A game"))
        return game

    def hearer(self, level: int) -> Hearer:
        """Level 0 conditions on the literal meaning; level n models `speaker(n - 1)`."""
        level = read_level(level, "hearer", 0)
        self._build(level, hearer_on_top=True)
        return self._hearers[level]

    def speaker(self, level: int) -> Speaker:
        """Level 0 says anything that she knows to be true; level n models `hearer(n - 1)`."""
        level = read_level(level, "speaker", 0)
        self._build(level, hearer_on_top=False)
        return self._speakers[level]

    def L(self, n: int) -> Hearer:
        """The literature's Lₙ, which is `hearer(2n)`."""
        return self.hearer(2 * read_level(n, "L", 0))

    def S(self, n: int) -> Speaker:
        """The literature's Sₙ, which is `speaker(2n - 1)`."""
        return self.speaker(2 * read_level(n, "S", 1) - 1)

    def convergence(
        self, up_to: int = 200, *, bottom: str = "hearer", tolerance: float = 1e-12
    ) -> Convergence:
        """Where the tower with a level-0 hearer (or speaker) at the bottom settles or cycles."""
        check_choice("bottom", bottom, ("hearer", "speaker"))
        first = int(bottom == "hearer")
        return find_convergence(
            self.speaker, self.hearer, first, read_level(up_to, "up_to", 0), tolerance
        )

    @property
    def world(self) -> World:
        return self.rules.world

    @property
    def alpha(self) -> Any:
        """The α of the speaker's softmax; None if she maximises."""
        alpha = self.rules.declared["alpha"]
        return rationality(alpha) if is_number(alpha) else alpha

    @property
    def utterances(self) -> tuple[Value, ...]:
        return self.rules.utterance.domain.values

    @property
    def alternatives(self) -> dict[Value, tuple[Value, ...]]:
        """Each utterance's alternatives, itself included."""
        words = self.utterances
        found = dict.fromkeys(words, words)
        for options, owners in self.rules.menus:
            found.update(
                dict.fromkeys([words[at] for at in owners], tuple(words[at] for at in options))
            )
        return found

    @property
    def meanings(self) -> Table:
        """How true each utterance is: a table over [utterance, *the variables that matter]."""
        rules = self.rules
        variables = [
            v for v in rules.world.scope.variables.values() if v.name in rules.language.names
        ]
        variables = [rules.utterance, *variables]
        structure = rules.scope.structure
        possible = structure.anywhere(without(structure.axes, union([v.axes for v in variables])))
        table = (
            project(rules.language.meanings * possible, variables)
            * project(possible, variables).reciprocal()
        )
        own = [variable.axis for variable in variables]
        logs = reorder(table.logs(tuple(sorted(own))), sorted(own), own)
        return Table.from_log(logs, **{variable.name: variable.domain for variable in variables})

    def sheet(self, limit: int | None = None) -> Sheet:
        """The game's conventions."""
        rules, declared = self.rules, self.rules.declared

        def depends(names: Iterable[str], setting: str) -> str:
            named = ", ".join(names)
            return "none" if declared[setting] is None else f"by {named}" if named else "constant"

        alpha = rules.rationality
        prior = "his own" if declared["literal_prior"] is not None else "the world's"
        rows = {
            "utterances": f"{len(self.utterances):,}: {listed(self.utterances, 6)}",
            "α": alpha.description if alpha else "∞: the speaker maximises",
            "the speaker knows": ", ".join(rules.knowledge.names) or "nothing",
            "her utility": rules.goals.description,
            "cost, inside α": depends(rules.cost_names, "cost"),
            "salience, outside α": depends(rules.salience_names, "salience"),
            "everybody knows": ", ".join(rules.common) or "nothing",
            "the literal hearer is told": ", ".join(rules.literal_knows) or "nothing",
            "his prior": prior,
            "alternatives": "restricted" if rules.menus else "all utterances",
            "after a surprise": f"the {rules.surprise} belief" if rules.surprise else "no belief",
            "later hearers guess": rules.guess.description or "nothing",
        }
        if rules.follows_usage:
            rows["salience, outside α"] = "the previous speaker's usage"
        if rules.unsure_of:
            rows["she is unsure of"] = ", ".join(rules.unsure_of)
        if declared["credence"] is not None:
            rows["her prior"] = "her own"
        if rules.channel.noisy:
            heard = rules.channel.heard.domain
            rows["the channel delivers"] = f"{len(heard):,}: {listed(heard, 6)}"
        rows |= {f"the {role}'s lapse": each.description for role, each in rules.lapses.items()}
        return Sheet("Game", ("convention", "setting"), tuple(rows.items()), labels=2)

    def parts(self, limit: int | None = None) -> list[Part]:
        return [self.sheet(limit), self.world.sheet(limit)]

    def _pack(self) -> Any:
        return self.rules

    def _unpack(self, state: Any) -> None:
        self._start(state)

    def _build(self, top: int, *, hearer_on_top: bool) -> None:
        """Make every missing level of a tower, from the bottom up."""
        levels: list[tuple[type[Level[Any]], dict[int, Any]]]
        levels = [(Hearer, self._hearers), (Speaker, self._speakers)]
        odd, start = top + (not hearer_on_top), top
        while start not in levels[(odd - start) % 2][1]:
            start -= 1
        below = levels[(odd - start) % 2][1][start]
        for level in range(start + 1, top + 1):
            kind, made = levels[(odd - level) % 2]
            below = made.setdefault(level, kind.above(below, self._member))
