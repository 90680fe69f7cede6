"""What one cell means: a number, a truth value, or one of a model's own values."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from functools import cached_property, lru_cache
from math import inf, isinf

from grice.errors import GriceError, brief, listed, suggest
from grice.sheets.figures import is_number, is_undefined
from grice.sheets.labels import label

# TRUE and FALSE, as spreadsheets write them in other languages
_TRUE = "WAHR VRAI VERDADERO VERDADEIRO VERO WAAR SANT SAND SANN TOSI PRAWDA PRAVDA IGAZ ИСТИНА"
_FALSE = "FALSCH FAUX FALSO ONWAAR FALSKT FALSK USANN EPÄTOSI FAŁSZ NEPRAVDA HAMIS ЛОЖЬ"
_TRANSLATED = {*_TRUE.split(), *_FALSE.split()}
_TRUTH = dict.fromkeys(f"true t yes y {_TRUE}".casefold().split(), True)
_TRUTH |= dict.fromkeys(f"false f no n {_FALSE}".casefold().split(), False)
_GAPS = {"na", "n/a", "#n/a", "<na>", "nan", "null", "undefined", ".", "-"}
_CODE = re.compile(r"[+-]?0\d|.*/")  # 011 and 2/4 say more than 11 and 0.5
_INFINITY = re.compile(r"[+-]?(inf|infinity|∞)")
_PLAIN = re.compile(r"-?\d{1,30}(?:\.\d{1,30})?(?:e[+-]?\d\d?)?", re.ASCII)
_FRACTION = re.compile(r"([+-]?\d{1,30}) ?/ ?(0*[1-9]\d{0,30})", re.ASCII)
_NUMERAL = re.compile(r"([+-]?)([\d.,]+(?:[ '’][\d.,]+)*)(e[+-]?\d{1,9})? ?(%?)", re.ASCII)
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d{{0,2}}([{other} '’])\d{{3}}(?:\2\d{{3}})*)(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}
_KEYBOARD = str.maketrans("−–－＋０１２３４５６７８９．，％", "---+0123456789.,%")
_LONGEST_NUMERAL = 400
_RANGE = "Keep sizes between 1e-300 and 1e300."


def is_blank(cell: object) -> bool:
    """Whether a cell holds nothing. The words none, null and NA are something."""
    return not cell.strip() if isinstance(cell, str) else cell is None or is_undefined(cell)


def is_gap(cell: object) -> bool:
    """Whether a cell is empty, or says so as programs do in a column of numbers: NA, null."""
    spelt = isinstance(cell, str) and (cell == "None" or cell.strip().casefold() in _GAPS)
    return spelt or is_blank(cell)


def is_truth_word(cell: object) -> bool:
    """Whether a cell is plainly a truth value. T, yes and 1 may be other things."""
    if not isinstance(cell, str):
        return isinstance(cell, bool)
    return cell.casefold() in ("true", "false") or cell in _TRANSLATED


def is_numeral(cell: object) -> bool:
    """Whether a cell is plainly a number. 011 and 2/4 may be labels."""
    if not isinstance(cell, str):
        return is_number(cell) and not isinstance(cell, bool)
    return bool(_PLAIN.fullmatch(cell) or readings(cell)) and not _CODE.match(cell)


def decimal_marks(text: str) -> str:
    """The decimal mark that a numeral shows: ".", ",", both for 1.200, and neither for 12."""
    found = readings(text)
    return "" if len(found) == 2 and found["."] == found[","] else "".join(found)


def read_number(cell: object, decimal: str | None = None) -> float:
    """A cell as a number: 0.5, 0,5, 5e-1, 50%, 1/2, 1 234.5 and -inf all read as meant.

    1,200 is refused unless `decimal` gives the table's decimal mark. 1.200 is 1.2, but is refused
    in a table of decimal commas, or if `decimal` is both marks.
    """
    if (plain := _plain(cell, decimal)) is not None:
        return plain
    _require_content(cell, "a number")
    if is_number(cell):
        try:
            return float(cell)
        except OverflowError:
            raise GriceError(f"The number is out of range. {_RANGE}") from None
    if isinstance(cell, Decimal):
        cell = str(cell)
    if isinstance(cell, date | time):
        raise GriceError(f"{cell} is a date or time, not a number. Format the cell as a number.")
    found = readings(cell) if isinstance(cell, str) else {}
    if not found:
        raise GriceError(f"{brief(cell)} is not a number. Write one such as 3, 0.25 or 25%.")
    if len(set(found.values())) == 1:
        (exact,) = set(found.values())
    elif "." in str(cell) and "," not in (decimal or ""):
        exact = found["."]
    elif "," in str(cell) and decimal in (".", ","):
        exact = found[decimal]
    else:
        small, large = sorted(found.values(), key=abs)
        raise GriceError(
            f"{brief(cell)} could be {small.normalize():f} or {large:f}. Leave out the mark "
            "between thousands, or add a 0 after the decimals."
        )
    number = float(exact)
    if (number == 0 and exact) or (isinf(number) and exact.is_finite()):
        raise GriceError(f"{brief(cell)} is out of range. {_RANGE}")
    return number


def read_truth(cell: object) -> bool:
    """A cell as a truth value: TRUE, T, yes or 1; FALSE, F, no or 0; in any letter case."""
    _require_content(cell, "TRUE or FALSE")
    with suppress(GriceError):
        if (degree := read_degree(cell)) in (0, 1):
            return bool(degree)
    raise GriceError(f"{brief(cell)} is not a truth value. Write TRUE or FALSE, or 1 or 0.")


def read_degree(cell: object, decimal: str | None = None) -> float:
    """A cell of a truth table: a number, or a truth value as 1 or 0."""
    if (plain := _plain(cell, decimal)) is not None:
        return plain
    _require_content(cell, "TRUE, FALSE or a number")
    if not is_number(cell):
        word = str(cell).strip().casefold()
        if word in _TRUTH:
            return float(_TRUTH[word])
        if isinstance(cell, str) and not readings(cell):
            raise GriceError(f"{brief(cell)} is neither a number nor TRUE or FALSE. Write one.")
    return read_number(cell, decimal)


def _plain(cell: object, decimal: str | None) -> float | None:
    """A numeral as programs write it, which Python reads many times faster than `readings`."""
    plain = type(cell) is str and "," not in (decimal or "") and _PLAIN.fullmatch(cell)
    return float(plain[0]) if plain else None


def are_plain(cells: Iterable[object]) -> bool:
    """Whether all cells are numerals such as 12 and 0.5, which `float` reads."""
    return all(type(cell) is str and _PLAIN.fullmatch(cell) for cell in cells)


@lru_cache(maxsize=4096)
def readings(text: str) -> dict[str, Decimal]:
    """The number that a text spells under each decimal mark with which it spells one."""
    text = " ".join(text.translate(_KEYBOARD).casefold().split())
    if _INFINITY.fullmatch(text):
        return dict.fromkeys(_DIGITS, Decimal(-inf if text[0] == "-" else inf))
    if fraction := _FRACTION.fullmatch(text):
        return dict.fromkeys(_DIGITS, Decimal(fraction[1]) / Decimal(fraction[2]))
    if len(text) > _LONGEST_NUMERAL or not (numeral := _NUMERAL.fullmatch(text)):
        return {}
    sign, digits, exponent, percent = numeral.groups()
    power = (int(exponent[1:]) if exponent else 0) - (2 if percent else 0)
    found = {}
    for mark, pattern in _DIGITS.items():
        if (parts := pattern.fullmatch(digits)) and (parts[1] or parts[3]):
            whole = parts[1].replace(parts[2], "") if parts[2] else parts[1]
            found[mark] = Decimal(f"{sign}{whole}.{parts[3] or ''}e{power}")
    return found


class Vocabulary:
    """Known values, such as a model's utterances, against which cells are matched.

    >>> words = Vocabulary(["some", "all", 3], "an utterance of the game")
    >>> words.match(" Some"), words.match("3.0")
    ('some', 3)
    """

    def __init__(self, values: Iterable[Hashable], what: str = "a known value") -> None:
        self._values = {value: value for value in values}
        self._what = what

    def match(self, cell: object, decimal: str | None = None) -> Hashable:
        """The value equal to the cell or else, if just one does, the one that reads like it."""
        for value in self._equal_to(cell):
            return value
        _require_content(cell, self._what)
        for key, index in zip(_LIKENESSES, self._indexes, strict=True):
            found = index.get(key(cell, decimal), [])
            if len(found) == 1:
                return found[0]
            if found:
                raise GriceError(
                    f"{brief(cell)} could be any of {listed(found)}. Write it just as one of them."
                )
        raise GriceError(f"{brief(cell)} is not {self._what}. {suggest(cell, self._values)}")

    def _equal_to(self, cell: object) -> list[Hashable]:
        try:
            return [self._values[cell]] if cell in self._values else []
        except TypeError:  # a list, set or dict, which the model holds frozen
            return [value for value in self._values if (value == cell) is True]

    @cached_property
    def _indexes(self) -> list[dict[Hashable, list[Hashable]]]:
        indexes: list[dict[Hashable, list[Hashable]]] = [{} for _ in _LIKENESSES]
        for likeness, index in zip(_LIKENESSES, indexes, strict=True):
            for value in self._values:
                if likeness is _truth and not isinstance(value, bool):
                    continue
                if (key := likeness(value, None)) is not None:
                    index.setdefault(key, []).append(value)
        return indexes


def _spelling(value: object, decimal: str | None) -> str:
    text = value if isinstance(value, str) else label(value)
    return " ".join(unicodedata.normalize("NFC", text).split())


def _caseless(value: object, decimal: str | None) -> str:
    return _spelling(value, decimal).casefold()


def _quantity(value: object, decimal: str | None) -> Hashable:
    if isinstance(value, int) and not isinstance(value, bool):
        return value
    if isinstance(value, str) and _CODE.match(value):
        return None
    with suppress(GriceError):
        number = read_number(value, decimal)
        if abs(number) < 2**53:  # past this, two whole numbers may be one float
            return number if number.is_integer() else float(label(number))
    return None


def _truth(value: object, decimal: str | None) -> bool | None:
    with suppress(GriceError):
        return read_truth(value)
    return None


_LIKENESSES: tuple[Callable[[object, str | None], Hashable], ...] = (
    _spelling,
    _caseless,
    _quantity,
    _truth,
)
"""Ever looser ways in which a cell may read like a value: the two get the same key."""


def _require_content(cell: object, what: str) -> None:
    if not is_blank(cell):
        return
    message = f"The cell is empty, and should be {what}. Fill it in, or remove the row."
    if not isinstance(cell, str):
        message += " (pandas reads NA, null and None as missing unless keep_default_na=False.)"
    raise GriceError(message)
