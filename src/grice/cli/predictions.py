"""What `grice run` reports: a hearer, and the speaker whom he models."""

from dataclasses import replace
from io import BytesIO
from pathlib import Path

from grice import Game, Table
from grice.cli.output import shown, table_data
from grice.errors import GriceError, listed
from grice.files import write_file
from grice.sheets import Part, label
lazy from grice.plot.heatmaps import side_by_side

_FORMATS = ("png", "pdf", "svg", "eps", "jpg", "jpeg", "tif", "tiff", "webp")
_DOTS_AN_INCH = 200


class Predictions:
    """P(state | utterance) for the hearer of that level, and P(utterance | state) one below.

    Both are also given whatever the hearer is told. Any other variable is averaged over.
    """

    def __init__(self, game: Game, level: int) -> None:
        self._hearer = game.hearer(level).table()
        *told, _, topic = self._hearer.axes
        self._speaker = game.speaker(level - 1).table(*told, topic) if level else None
        self._notes = [_rationality(game.alpha, level)]
        if others := [name for name in game.world.variables if name not in (*told, topic)]:
            self._notes.append(f"Averaged over {', '.join(others)}.")

    def as_parts(self) -> list[Part]:
        return [*(part for table in self._tables for part in shown(table)), " ".join(self._notes)]

    def as_data(self) -> dict[str, object]:
        speaker = None if self._speaker is None else table_data(self._speaker)
        return {"hearer": table_data(self._hearer), "speaker": speaker}

    def as_latex(self) -> str:
        sheets = (replace(table.sheet(), notes=(" ".join(self._notes),)) for table in self._tables)
        return "\n".join(sheet.to_latex() for sheet in sheets)

    def save_plot(self, path: Path) -> None:
        kind = path.suffix[1:].lower()
        if kind not in _FORMATS:
            endings = listed((f".{name}" for name in _FORMATS), len(_FORMATS))
            raise GriceError(f"Cannot tell a picture's format from '{path}'. End it in {endings}.")
        figure, picture = side_by_side(self._tables), BytesIO()
        figure.supxlabel(" ".join(self._notes), fontsize="small", parse_math=False)
        figure.savefig(picture, format=kind, dpi=_DOTS_AN_INCH)
        write_file(path, picture.getvalue())

    @property
    def _tables(self) -> list[Table]:
        return [table for table in (self._hearer, self._speaker) if table is not None]


def _rationality(alpha: float | None, level: int) -> str:
    if level == 0:
        return "The literal hearer models no speaker."
    if level == 1:
        return "The level-0 speaker says anything true, whatever α and the costs."
    if alpha is None:
        return "The speaker maximises (α = ∞)."
    return f"The speaker chooses by softmax, with α = {label(alpha)}."
