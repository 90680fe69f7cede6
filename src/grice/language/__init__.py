"""Languages without hand-typed tables: sentences, alternatives, information states and lexica."""

from grice.language.grammar import alternatives, sentences
from grice.language.lexica import lexicon_table, refinements
from grice.language.semantics import extensions
from grice.language.sentence import Sentence, atoms, may, must
from grice.language.states import information_states

__all__ = [
    "Sentence",
    "alternatives",
    "atoms",
    "extensions",
    "information_states",
    "lexicon_table",
    "may",
    "must",
    "refinements",
    "sentences",
]
