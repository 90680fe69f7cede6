"""Libraries that are slow to load, and so are loaded only once the work would have repaid that."""

import sys
from contextlib import suppress
from importlib import import_module
from typing import Any


class Library:
    """A module that does some work faster than NumPy alone, at the `price` of so many cells."""

    def __init__(self, name: str, price: float) -> None:
        self._name, self._price = name, price
        self._module: Any = None
        self._work, self._tried = 0.0, False

    def offer(self, work: float) -> Any:
        """Note some work that it could do. The result is the module, if that is loaded."""
        self._work += work
        return self._module

    def load_if_repaid(self) -> Any:
        """Other threads and forks do not wait for that."""
        if not self._tried and (self._work > self._price or self._name in sys.modules):
            self._tried = True
            with suppress(ImportError, RuntimeError):  # no Numba for this NumPy, or no cache
                self._module = import_module(self._name)
        return self._module


FUSED = Library("grice.maths.fused", 3e8)
SPARSE = Library("scipy.sparse", 3e7)
