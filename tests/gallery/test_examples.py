"""What holds for every file in the gallery, and for the index to them."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from grice import GriceError, gallery
from grice.sheets import Displayable

each_example = pytest.mark.parametrize("name", gallery.names())


def shown(predictions):
    return {sentence: repr(table) for sentence, table in predictions.items()}


@each_example
def test_summary_is_the_first_sentence_of_the_source(name):
    summary = gallery.summary(name)
    assert summary.endswith((".", "?", ".'"))
    assert gallery.source(name).startswith(f'"""{summary}\n')


@each_example
def test_predictions_display_and_are_the_same_from_a_copy(name, tmp_path):
    predictions = gallery.predictions(name)
    assert predictions
    for sentence, table in predictions.items():
        assert sentence.endswith((".", "?", ".'"))
        assert isinstance(table, Displayable)
        assert "<table" in table._repr_html_()
        assert "|" in table.to_markdown()

    copy = tmp_path / "my_model.py"
    copy.write_text(gallery.source(name), encoding="utf-8")
    assert shown(runpy.run_path(str(copy))["predictions"]()) == shown(predictions)


@each_example
def test_the_manual_lists_it(name):
    index = Path(__file__).parents[2] / "docs" / "gallery.md"
    assert f"[`{name}`]" in index.read_text(encoding="utf-8")


@pytest.mark.parametrize("ask", [gallery.summary, gallery.source, gallery.predictions])
def test_an_unknown_name_is_refused_with_the_nearest(ask):
    with pytest.raises(GriceError, match=r"'informed-speeker'.*Did you mean 'informed-speaker'"):
        ask("informed-speeker")
    for name in ["", "__init__", "../errors"]:
        with pytest.raises(GriceError, match="no example"):
            ask(name)


def test_listing_the_examples_runs_no_model():
    script = (
        "import sys; from grice import gallery;"
        "[(gallery.summary(name), gallery.source(name)) for name in gallery.names()];"
        "print([name for name in sys.modules if name.startswith('grice.gallery.')])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
