"""Qing and Franke (2015): a reference game, in production and comprehension.

The model is the gallery's. The expected figures come from a separate fit in NumPy and SciPy.
"""

from pathlib import Path

from grice import Game, fit
from grice.fitting import Trials, compare
from grice.gallery.qing_franke import model, params, words
from studies.figures import Report, near, read_frame

# The best α and c, the log-likelihood, the posterior means, the log evidence, and that with c = 0.
EXPECTED = {
    "salience": ("2.2329", "0.3007", "-525.492", "2.2182", "0.3031", "-532.752", "-550.046"),
    "uniform": ("2.6490", "0.1566", "-434.834", "2.6439", "0.1572", "-442.452", "-444.967"),
}


def reproduce(folder: Path) -> Report:
    rows = read_frame(folder / "qing_franke_2015_counts.csv", "task", "given", "response", "count")
    shown = rows[rows.task == "salience"]
    salience = dict(zip(shown.response, shown["count"].astype(int), strict=True))
    data = {
        task: Trials(
            rows[rows.task == task], response="response", count="count", columns={given: "given"}
        )
        for task, given in (("production", "state"), ("comprehension", "utterance"))
    }
    salient = Game(salience, lambda utterance, state: utterance in state, utterances=words)
    games = {"salience": salient, "uniform": salient.replace(literal_prior=list(salience))}

    fits, figures = {}, []
    for prior, game in games.items():
        full = fits[prior] = fit(model(game), data, params=params)
        plain = fits[f"{prior}, c = 0"] = fit(model(game), data, params=params | {"c": 0})
        evidence, plain_evidence = full.evidence(16_384), plain.evidence()
        # Means of 16,384 quasi-random draws are good to well under a hundredth of the spread.
        slack = {name: error / 100 for name, error in full.standard_errors.items()}
        found = [
            ("best α", full.params["alpha"], 0),
            ("best c", full.params["c"], 0),
            ("log-likelihood", full.log_likelihood, 0),
            ("mean α", evidence.means["alpha"], slack["alpha"]),
            ("mean c", evidence.means["c"], slack["c"]),
            ("log evidence", evidence.log, 3 * evidence.error),
            ("log evidence, c = 0", plain_evidence.log, 3 * plain_evidence.error),
        ]
        figures += [
            near(f"{prior}: {name}", value, expected, error)
            for (name, value, error), expected in zip(found, EXPECTED[prior], strict=True)
        ]
    return [compare(fits)], figures
