"""Loading a model by name or from a folder, without running any code that comes with it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from grice.errors import GriceError, brief, check_choice, listed, require

type Source = str | PathLike[str]

_DTYPES = ("float16", "bfloat16", "float32", "float64")
_UNSTATED = 10**9  # a tokenizer that states no greatest length gives a number above this


def torch() -> Any:
    """PyTorch, which takes seconds to import and so is imported when it is first needed."""
    return require("torch", "neural", "A neural model")


def transformers() -> Any:
    torch()
    return require("transformers", "neural", "A neural model")


def overflow() -> GriceError:
    return GriceError("The model's scores are not numbers. Load it with dtype='float32'.")


class Pretrained:
    """A network and its tokenizer, from Hugging Face or a folder.

    `kind` picks the class of `transformers` to load it with, from the model's configuration.
    """

    def __init__(
        self, source: Source, kind: Callable[[Any], str], device: str, dtype: str, progress: bool
    ) -> None:
        if not isinstance(source, str | PathLike) or not fspath(source).strip():
            raise GriceError(f"A model is a name or a folder, not {brief(source)}.")
        self.name, self.progress = fspath(source), progress
        place, library = _place(source), transformers()
        self.device = _device(device)
        check_choice("dtype", dtype, _DTYPES)
        with _quiet(library), self._explained():
            config = library.AutoConfig.from_pretrained(place, trust_remote_code=False)
            loader = getattr(library, kind(config))
            self.tokenizer = library.AutoTokenizer.from_pretrained(place, trust_remote_code=False)
            network, report = loader.from_pretrained(
                place, config=config, dtype=dtype, trust_remote_code=False, output_loading_info=True
            )
        if missing := sorted(k for k in report["missing_keys"] if not k.startswith("pooler.")):
            raise GriceError(
                f"The model {brief(self.name)} lacks weights that this use needs "
                f"({listed(missing, 2)}), so its answers would be random. Choose another model."
            )
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids) + 1:
            raise GriceError(f"The model {brief(self.name)} has no tokenizer. Save one beside it.")
        self.network = network.to(self.device).eval()
        stated = getattr(config.get_text_config(), "max_position_embeddings", None) or _UNSTATED
        self.context: int = min(
            stated if stated > 0 else _UNSTATED, self.tokenizer.model_max_length
        )
        """The most tokens that it reads at once."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    def check_fits(self, tokens: int, what: str) -> None:
        """Refuse a text that the model could read only in part."""
        if tokens > self.context:
            raise GriceError(
                f"{what} takes {tokens:,} tokens, but {brief(self.name)} reads at most "
                f"{self.context:,}. Shorten it, or choose a model with a longer context."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """The libraries' errors run to many lines and are of many types."""
        try:
            yield
        except GriceError:
            raise
        except Exception as error:
            if "trust_remote_code" in str(error):
                cause = "it needs code of its own, which grice never runs"
            elif isinstance(error, OSError) and not Path(self.name).expanduser().is_dir():
                cause = (
                    "it is no folder here, and could not be fetched from Hugging Face. Check "
                    "the name, your connection and your access to the model"
                )
            else:
                cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise GriceError(f"Cannot load the model {brief(self.name)}: {cause}.") from error


def _place(source: Source) -> str:
    """A folder's path, or else the name as it is. A mistyped path is not looked up online."""
    name, path = fspath(source), Path(source).expanduser()
    if path.is_dir():
        if not (path / "config.json").is_file():
            raise GriceError(f"The folder {brief(name)} holds no model: it has no config.json.")
        return str(path)
    if isinstance(source, PathLike) or path.is_absolute() or path.exists() or name[0] == ".":
        raise GriceError(f"There is no folder {brief(name)} to load a model from.")
    return name


def _device(name: str) -> Any:
    try:
        return torch().empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError, TypeError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise GriceError(f"PyTorch cannot use the device {brief(name)}: {cause}.") from None


@contextmanager
def _quiet(library: Any) -> Iterator[None]:
    """Hold back the report on loading, which is checked here. Bars show only in a terminal."""
    log = library.utils.logging
    verbosity, hide = log.get_verbosity(), log.is_progress_bar_enabled() and not sys.stderr.isatty()
    log.set_verbosity_error()
    if hide:
        log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if hide:
            log.enable_progress_bar()
