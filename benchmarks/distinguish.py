"""How often a reader picks the right text from its description, and how often that is false.

The reader is an embedding model, and the judge of truth an entailment model. Neither takes part
in speaking. The judge is slow, and sees only the first text of each set. Intervals hold 95%, from
10,000 resamplings of whole sets.
"""

import argparse
import json
import re
from pathlib import Path

import numpy as np
from grice.neural import Embedding, Entailment, LanguageModel, defaults, distinguish
from grice.sheets import Sheet

from similar_texts import TextSet, text_sets

SPEAKERS = {
    "plain": {"alpha": 0},
    "quoting": {"alpha": 0, "quote": True},
    "pragmatic": {"quote": False},
    "default": {},
}
MEASURES = ("words", "wrong text, %", "false detail, %", "contradicted, %", "not entailed, %")


def measure(
    texts: TextSet, said: list[str], reader: Embedding, judge: Entailment | None
) -> list[float]:
    """Each of the `MEASURES`, averaged over the descriptions of one set."""
    similarity = reader.table(dict(enumerate(said)), dict(enumerate(texts.texts))).log
    best = similarity == similarity.max(axis=1, keepdims=True)
    false = [
        any(re.search(rf"\b{value}\b", description, re.I) for value in values)
        for description, values in zip(said, texts.foreign, strict=True)
    ]
    shares = [1 - np.mean(best.diagonal() / best.sum(axis=1)), np.mean(false)]
    if judge:
        contradicted, entailed = (
            judge.table(said[:1], texts.texts[:1], label=label).array[0, 0] > 0.5
            for label in ("contradiction", "entailment")
        )
        shares += [contradicted, not entailed]
    return [np.mean([len(each.split()) for each in said]), *(100 * share for share in shares)]


def report(title: str, measured: dict[str, np.ndarray]) -> str:
    """`measured` has a row for each set. Speakers are compared with the plain one, set by set."""
    sets, columns = measured["plain"].shape
    draws = np.random.default_rng(0).integers(sets, size=(10_000, sets))
    differences = {f"{name} − plain": own - measured["plain"] for name, own in measured.items()}
    del differences["plain − plain"]
    rows = []
    for name, own in (measured | differences).items():
        lows, highs = np.percentile(own[draws].mean(axis=1), [2.5, 97.5], axis=0)
        figures = map("{:.1f} ({:.1f} to {:.1f})".format, own.mean(0), lows, highs, strict=True)
        rows.append((name, *figures))
    header = ("speaker", *MEASURES[:columns])
    return Sheet(f"{title}: {sets} sets", header, tuple(rows)).to_markdown()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=defaults.MODEL)
    parser.add_argument("--judge", default="facebook/bart-large-mnli", help="or '' for none")
    parser.add_argument("--split", choices=["tuning", "test"], default="test")
    parser.add_argument("--each", type=int, default=80, help="sets of each kind from templates")
    parser.add_argument("--speakers", nargs="+", choices=list(SPEAKERS)[1:], default=["default"])
    parser.add_argument(
        "--keep", type=Path, help="a JSON file of descriptions, to add to and reuse"
    )
    options = parser.parse_args()

    sets, model = text_sets(options.split, options.each), LanguageModel(options.model)
    reader = Embedding("sentence-transformers/all-MiniLM-L6-v2")
    judge = Entailment(options.judge) if options.judge else None
    kept = json.loads(options.keep.read_text()) if options.keep and options.keep.exists() else {}
    measured = {}
    for name in ["plain", *options.speakers]:
        known, rows = kept.setdefault(f"{options.model}, {name}", {}), []
        for each in sets:
            if (key := "\n".join(each.texts)) not in known:
                known[key] = distinguish(each.texts, model, **SPEAKERS[name])
            rows.append(measure(each, known[key], reader, judge))
        measured[name] = np.array(rows)
        if options.keep:
            options.keep.write_text(json.dumps(kept, indent=1))
    print(report(options.model, measured))
    families = np.array([each.family for each in sets])
    for family in dict.fromkeys(families):
        print(report(family, {name: own[families == family] for name, own in measured.items()}))


if __name__ == "__main__":
    main()
