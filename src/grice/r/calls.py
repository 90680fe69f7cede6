"""Calls from R to grice, and from grice to R's functions."""

import inspect
import sys
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from typing import Any, get_args

from grice.errors import GriceError
from grice.probability.functions import read_signature
from grice.r.frames import columns

# R has no scalars, so "all" is also the vector that holds it. These parameters take a collection,
_COLLECTIONS = {"utterances", "options", "values", "weights", "credence", "states", "using", "only"}
# and these a collection for each utterance.
_BY_UTTERANCE = {"meanings", "lexicon", "alternatives"}
_SETTINGS = {"meanings", "utterances", "alternatives", "options"}
_SCALARS = (str, int, float)


def call(function: Callable[..., Any], names: Sequence[str], values: Sequence[Any]) -> Any:
    """Call it on R's arguments, of which those given by position have the name ''."""
    try:
        parameters = read_signature(function).parameters
    except ValueError:
        parameters = {}  # type: ignore[assignment]
    keywords = {name: value for name, value in zip(names, values, strict=True) if name}
    if len(keywords) < sum(map(bool, names)):
        raise GriceError(f"An argument is given twice, among {', '.join(filter(None, names))}.")
    places = [p.name for p in parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    positional = [value for name, value in zip(names, values, strict=True) if not name]
    places += [""] * len(positional)

    def read(name: str, value: Any) -> Any:
        if name in parameters:
            return _argument(name, parameters[name].annotation, value)
        # Any other keyword is a setting of `replace`, or the user's name for a variable.
        return _argument(name, None, value) if name in _SETTINGS else value

    result = function(
        *map(read, places, positional, strict=False),
        **{name: read(name, v) for name, v in keywords.items()},
    )
    pandas = sys.modules.get("pandas")
    return columns(result) if pandas and isinstance(result, pandas.DataFrame) else result


def _argument(name: str, annotation: Any, value: Any) -> Any:
    kinds = [annotation, *get_args(annotation)]
    if int in kinds and float not in kinds:
        return list(map(_whole, value)) if isinstance(value, list) else _whole(value)
    if name in _COLLECTIONS and isinstance(value, _SCALARS):
        return [value]
    if name in _BY_UTTERANCE and isinstance(value, dict):
        return {word: [it] if type(it) in _SCALARS else it for word, it in value.items()}
    return value


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class _Default:
    """Stands for the default of an R function's parameter, which only R can evaluate."""


class _Formal(Parameter):
    """A parameter whose name, such as `trial.type` or `lambda`, Python need not allow."""

    def __init__(self, name: str, optional: bool) -> None:
        default = _Default if optional else Parameter.empty
        super().__init__("name", Parameter.POSITIONAL_OR_KEYWORD, default=default)
        self._formal = name

    @property
    def name(self) -> str:
        return self._formal


class Function:
    """An R function, with the names of its parameters. `run` takes the arguments by name."""

    def __init__(
        self, run: Callable[[Mapping[str, Any]], Any], required: list[str], optional: list[str]
    ) -> None:
        self._run, self._names, self.__name__ = run, [*required, *optional], "function"
        formals = [_Formal(name, name in optional) for name in self._names if name != "..."]
        dots = [Parameter("dots", Parameter.VAR_KEYWORD)] * ("..." in optional)
        self.__signature__ = inspect.Signature([*formals, *dots])

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        if len(values) > len(self._names) - ("..." in self._names):
            raise GriceError(
                f"The R function({', '.join(self._names)}) is given {len(values)} arguments. It "
                "needs a parameter for each."
            )
        named |= zip(self._names, values, strict=False)
        return self._run({name: value for name, value in named.items() if value is not _Default})

    def __reduce__(self) -> Any:
        raise GriceError("An R function cannot be pickled, or sent to another process.")
