import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="A tour of grice")

with app.setup(hide_code=True):
    import marimo as mo

    from grice import Agent, Dist, Game, World, cell, cross, plot, sample


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    # A tour of grice

    Words often convey more than they literally say. The Rational Speech Act framework explains
    this with a tower of agents. At the bottom is a hearer who takes words literally. Above him is
    a speaker who picks the words that leave him best informed, and above her a hearer who asks
    why she picked them.

    **Move a slider, or edit any code and press Ctrl+Enter** (⌘+Enter on a Mac): whatever depends
    on it follows. This file is your own copy. Delete it, and `grice notebook` makes a fresh one.

    The models are those of two blog posts by Wolfgang Schwarz (2023, umsu.de).

    ## 1. Which one did she draw?

    A speaker has drawn one of three objects, and may say one word about it. A word's meaning is
    the set of states in which it is true.
    """)


@app.cell
def _() -> tuple[list[str]]:
    states = ["blue square", "blue circle", "green square"]
    return (states,)


@app.cell
def _() -> tuple[dict[str, set[str]]]:
    meanings = {
        "blue": {"blue square", "blue circle"},
        "green": {"green square"},
        "circle": {"blue circle"},
        "square": {"blue square", "green square"},
    }
    return (meanings,)


@app.cell(hide_code=True)
def _(states: list[str]) -> tuple[mo.ui.slider, mo.ui.slider, mo.ui.dictionary]:
    alpha = mo.ui.slider(0, 10, 0.25, value=1, show_value=True, label="α, her rationality")
    level = mo.ui.slider(1, 10, value=2, show_value=True, label="his level")
    prior = mo.ui.dictionary(
        {s: mo.ui.slider(1, 10, show_value=True, label=f"prior weight of {s}") for s in states}
    )
    mo.hstack([mo.vstack([alpha, level]), mo.vstack(list(prior.values()))], justify="start")
    return alpha, level, prior


@app.cell
def _(
    alpha: mo.ui.slider, level: mo.ui.slider, meanings: dict[str, set[str]], prior: mo.ui.dictionary
) -> tuple[Game]:
    urn = Game(prior.value, meanings, alpha=alpha.value)
    _n = int(level.value)
    mo.hstack([urn.hearer(_n), urn.speaker(_n - 1)], justify="start", gap=3, wrap=True)
    return (urn,)


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    "Blue" is true of two objects, yet the level-2 hearer favours the square: with the circle in
    her hand, she had the more telling word "circle". Some things to try:

    - Raise α. The speaker picks her best word more reliably, and he grows surer.
    - Make the blue circle likelier beforehand. How likely must it be to win after "blue"?
    - Delete the word "circle", or make it true of the blue square too.

    ## 2. The same agents, written out

    A `Game` builds the whole tower for you. An `Agent` spells out one storey: a credence, and
    either a rule for learning or a decision problem. Without α, a speaker takes only her best
    options. Her utility here is the log of the probability that he gives to the truth.
    """)


@app.cell
def _(meanings: dict[str, set[str]], states: list[str]) -> None:
    hearer0 = Agent(credence=states, kinematics=lambda word, state: state in meanings[word])

    def speaker1(seen: str) -> Agent:
        return Agent(
            credence=[seen],
            options=list(meanings),
            utility=lambda word, state: hearer0.learn(word).score(state),
            name="speaker1",
        )

    hearer2 = Agent(
        credence=states, kinematics=lambda word, state: sample(speaker1(state).choice()) == word
    )
    mo.hstack([speaker1(states[-1]), hearer2.table(meanings)], justify="start", gap=3, wrap=True)


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    ## 3. "Some of the apples are red"

    Each of three apples is red (R) or green (G). "Some" suggests "not all" because she would
    have said "all" if she could. But perhaps she has seen only two of them. The less he trusts
    her view, the more room "some" leaves for RRR.
    """)


@app.function
def apples(sees_all: float) -> Game:
    world = World(
        state=["RRR", "RRG", "RGR", "GRR", "RGG", "GRG", "GGR", "GGG"],
        access={3: sees_all, 2: 1 - sees_all},
        seen=lambda state, access: state[:access],
    )
    quantifiers = {
        "all": lambda state: "G" not in state,
        "some": lambda state: "R" in state,
        "none": lambda state: "R" not in state,
        "(silence)": True,
    }
    return Game(world, quantifiers, knows="seen")


@app.cell(hide_code=True)
def _() -> tuple[mo.ui.slider]:
    view = mo.ui.slider(0, 1, 0.05, 0.5, show_value=True, label="chance that she saw all three")
    mo.vstack([view])
    return (view,)


@app.cell
def _(view: mo.ui.slider) -> None:
    apples(view.value).hearer(2).table("state")


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    ## 4. "Apple or orange"

    Someone who knows which juices there are always has something better to say than "or". So
    the word tells the hearer that she does not know. Move the slider to 1: he is then sure
    that "or" is never said, and can make nothing of it.
    """)


@app.function
def juices(knows_both: float) -> Game:
    menus = cross("apple", "orange")
    questions = {
        "both": lambda s: (s.apple, s.orange),
        "apple?": lambda s: s.apple,
        "orange?": lambda s: s.orange,
        "any juice?": lambda s: s.apple or s.orange,
    }
    world = World(
        state=menus,
        question={q: knows_both if q == "both" else (1 - knows_both) / 3 for q in questions},
        seen=lambda state, question: frozenset(cell(questions[question], state, menus)),
    )
    answers = {
        "apple": lambda state: state.apple,
        "no apple": lambda state: not state.apple,
        "orange": lambda state: state.orange,
        "no orange": lambda state: not state.orange,
        "apple and orange": lambda state: state.apple and state.orange,
        "apple or orange": lambda state: state.apple or state.orange,
        "no juice": lambda state: not state.apple and not state.orange,
    }
    return Game(world, answers, knows="seen")


@app.cell(hide_code=True)
def _() -> tuple[mo.ui.slider]:
    informed = mo.ui.slider(0, 1, 0.05, 0.7, show_value=True, label="chance that she knows both")
    mo.vstack([informed])
    return (informed,)


@app.cell
def _(informed: mo.ui.slider) -> None:
    _hearer = juices(informed.value).hearer(2)
    mo.vstack([_hearer.table("state"), _hearer.table("question")])


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    ## 5. "Two" and "at least two"

    The two forms have one literal meaning here, but one is longer. The hearer is unsure whether
    the speaker knows the number, and how much she minds long phrases. That is enough: as the
    levels rise, "two" comes to mean exactly two, and "at least two" signals that she is unsure.
    """)


@app.cell
def _() -> tuple[Game]:
    def seen(state: int, access: str) -> object:
        return {state} if access == "full" else Dist([{state, state - 1}, {state, state + 1}])

    numerals = {}
    for _n, _word in enumerate(["one", "two", "three", "four"], 1):
        numerals[_word] = numerals[f"at least {_word}"] = set(range(_n, 5))
        numerals[f"exactly {_word}"] = {_n}

    cooks = Game(
        World(
            state=[1, 2, 3, 4],
            access={"full": 0.9, "partial": 0.1},
            seen=seen,
            chattiness=[0, 1, 2],
        ),
        numerals,
        knows=["seen", "chattiness"],
        cost=lambda utterance, chattiness: (2 - chattiness) * (3 if " " in utterance else 1) / 3,
    )
    return (cooks,)


@app.cell(hide_code=True)
def _(cooks: Game) -> tuple[mo.ui.dropdown]:
    heard = mo.ui.dropdown(
        cooks.utterances, "two" if "two" in cooks.utterances else None, label="he hears"
    )
    mo.hstack([heard], justify="start")
    return (heard,)


@app.cell
def _(cooks: Game, heard: mo.ui.dropdown) -> None:
    mo.stop(heard.value is None)
    plot.levels(lambda n: cooks.hearer(n).learn(heard.value).marginal("state"), range(0, 11, 2))


@app.cell(hide_code=True)
def _() -> None:
    mo.md("""
    ## 6. Into a paper

    Every table has `to_latex()`, `to_markdown()`, `to_csv()` and `to_pandas()`. Every plot is a
    Matplotlib Axes, which `ax.figure.savefig("hearer.pdf")` saves. These two follow the sliders of
    section 1.

    To go on, run `grice examples` for more models, or `grice notebook fitting` to fit one to data.
    """)


@app.cell
def _(level: mo.ui.slider, urn: Game) -> None:
    _hearer = urn.hearer(int(level.value))
    mo.hstack([plot.heatmap(_hearer), mo.plain_text(_hearer.to_latex())], wrap=True)


if __name__ == "__main__":
    app.run()
