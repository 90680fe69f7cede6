"""The commands and their options. Each imports what only it needs, so that all start quickly."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from grice import gallery, limits, notebooks
from grice.cli.messages import report
from grice.cli.output import as_data, print_json, print_parts, shown
from grice.errors import GriceError
from grice.neural import defaults
from grice.sheets import Sheet
lazy from grice import neural
lazy from grice.cli.editor import open_notebook
lazy from grice.cli.predictions import Predictions
lazy from grice.cli.script import read_script
lazy from grice.cli.truth_table import read_truth_table
lazy from grice.sheets.reading import read_number
lazy from grice.sheets.reading.lines import read_lines


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="grice")
@click.pass_context
def grice(context: click.Context) -> None:
    """Rational Speech Act models: speakers and hearers who reason about each other.

    To begin, try: grice example informed-speaker
    """
    if context.invoked_subcommand is None:
        click.echo(context.get_help())


@grice.command()
def examples() -> None:
    """List the models that come with grice."""
    rows = tuple((name, gallery.summary(name)) for name in gallery.names())
    hint = "Run one with 'grice example NAME', or read it with 'grice example NAME --source'."
    print_parts([Sheet("", ("example", "what it shows"), rows, notes=(hint,))])


@grice.command()
@click.argument("name")
@click.option("--source", is_flag=True, help="Print the model's Python file instead.")
@click.option("--json", is_flag=True, help="Print the numbers as JSON, at full precision.")
def example(name: str, source: bool, json: bool) -> None:
    """Print the predictions of a model that comes with grice.

    NAME is one of those that 'grice examples' lists.
    """
    _at_most_one(source=source, json=json)
    if source:
        click.echo(gallery.source(name), nl=False)
        return
    results = gallery.predictions(name)
    if json:
        print_json({sentence: as_data(result) for sentence, result in results.items()})
        return
    sections = [[sentence, *shown(result)] for sentence, result in results.items()]
    print_parts([gallery.summary(name)], *sections)


def _read_alpha(context: click.Context, option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        alpha = read_number(text)
    except GriceError:
        alpha = -1
    if alpha < 0:
        raise click.BadParameter(f"{text!r} should be a number, 0 or more, or inf to maximise.")
    return alpha


@grice.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--alpha",
    metavar="NUMBER",
    callback=_read_alpha,
    help="The α of the speaker's softmax; inf makes her maximise. Without it, a truth table's "
    "speaker maximises, and a Python file's keeps her own α.",
)
@click.option(
    "--level",
    type=click.IntRange(0, limits.levels),
    metavar="N",
    default=2,
    show_default=True,
    help="Show the level-N hearer and the speaker whom he models. Level 0 is the literal hearer, "
    "and level 2 is the literature's L1.",
)
@click.option(
    "--plot",
    type=click.Path(path_type=Path),
    metavar="OUT",
    help="Also save both as heatmaps, in a .png, .pdf or .svg file.",
)
@click.option("--latex", is_flag=True, help="Print LaTeX tables, for the booktabs package.")
@click.option("--json", is_flag=True, help="Print the numbers as JSON, at full precision.")
def run(
    file: Path, alpha: float | None, level: int, plot: Path | None, latex: bool, json: bool
) -> None:
    """Solve a truth table, or a Python file that defines 'game'.

    A truth table is a CSV, TSV or xlsx file. It has utterances down the first column, states across
    the top, and numbers or TRUE and FALSE in the cells. The prior row and the cost column are
    optional:

    \b
        utterance, none, some, all, cost
        none,      1,    0,    0,   0
        some,      0,    1,    1,   0
        all,       0,    0,    1,   0.5
        prior,     1,    2,    1,

    It may instead have a row for each pair, under the headings utterance, state and degree.
    """
    _at_most_one(latex=latex, json=json)
    with redirect_stdout(sys.stderr):  # a model's own printing must not end up in JSON or LaTeX
        is_script = file.suffix.lower() == ".py"
        game, notes = (read_script(file), []) if is_script else read_truth_table(file)
        predictions = Predictions(game if alpha is None else game.replace(alpha=alpha), level)
    if plot is not None:
        predictions.save_plot(plot)
    if json:
        print_json(predictions.as_data())
    elif latex:
        click.echo(predictions.as_latex(), nl=False)
    else:
        print_parts([*predictions.as_parts(), *notes])
    for note in notes if json or latex else ():
        report(f"Note: {note}")


@grice.command()
@click.argument("name", type=click.Choice(notebooks.NAMES), default=notebooks.NAMES[0])
@click.option(
    "--folder",
    type=click.Path(path_type=Path),
    help="Where to keep your copies. By default, this folder if it holds one, and otherwise "
    "grice-notebooks.",
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The port to listen on.")
@click.option("--headless", is_flag=True, help="Print the address without opening a browser.")
def notebook(name: str, folder: Path | None, port: int | None, headless: bool) -> None:
    """Open a guided tour, or a fit to data, to edit in the browser.

    The notebooks are copied into a folder of yours. A copy that is there already is left as it is.
    """
    open_notebook(name, folder, port, headless)


@grice.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    default=defaults.MODEL,
    show_default=True,
    help="A language model on Hugging Face, or in a folder. It is downloaded once.",
)
@click.option(
    "--alpha",
    type=click.FloatRange(0, 10_000),
    metavar="NUMBER",
    default=defaults.ALPHA,
    show_default=True,
    help="How much the speaker cares that the reader picks the right text. 0 is the plain model.",
)
@click.option(
    "--quote/--no-quote",
    default=None,
    help="Whether to use only each text's own words. By default they are, unless α is 0.",
)
@click.option(
    "--distractors",
    type=click.IntRange(1),
    metavar="N",
    default=defaults.DISTRACTORS,
    show_default=True,
    help="Tell each text from the N that are most like it.",
)
@click.option(
    "--max-tokens",
    type=click.IntRange(1),
    metavar="N",
    default=defaults.MAX_TOKENS,
    show_default=True,
    help="Cut a description off after N tokens.",
)
@click.option("--device", default="cpu", show_default=True, help="Where PyTorch runs the model.")
@click.option("--json", is_flag=True, help="Print a JSON list, with a description for each text.")
def distinguish(file: Path, model: str, device: str, json: bool, **settings: Any) -> None:
    """Describe similar texts so that a reader can tell them apart.

    FILE has one text on each line, such as a listing, an abstract or a review. Empty lines are
    skipped. This needs the extra 'neural'.
    """
    texts = read_lines(file)
    if len(set(texts.values())) < 2:
        found = "only one text" if texts else "no text"
        raise GriceError(f"{file} holds {found}. Give two or more that differ, one on each line.")
    names = [f"Line {number}" for number in texts]
    speaker = neural.LanguageModel(model, device=device)
    said = neural.distinguish(texts.values(), speaker, names=names, **settings)
    if json:
        print_json(said)
    else:
        print_parts([Sheet("", ("line", "description"), tuple(zip(texts, said, strict=True)))])


def _at_most_one(**flags: bool) -> None:
    if all(flags.values()):
        choices = " or ".join(f"--{name}" for name in flags)
        raise click.UsageError(f"Give either {choices}, not both.", click.get_current_context())
