"""Pickling for objects that hold a user's functions, lambdas included."""

import pickle
from contextvars import ContextVar
from typing import Any

lazy import cloudpickle

_packing = ContextVar("grice is packing", default=False)


class Portable:
    """Travels as cloudpickle's bytes. One inside another joins its pickle, so sharing survives."""

    def _pack(self) -> Any:
        """The state that must travel."""
        return vars(self)

    def _unpack(self, state: Any) -> None:
        vars(self).update(state)

    def __getstate__(self) -> Any:
        if _packing.get():
            return self._pack()
        token = _packing.set(True)
        try:
            return cloudpickle.dumps(self._pack())
        finally:
            _packing.reset(token)

    def __setstate__(self, state: Any) -> None:
        self._unpack(pickle.loads(state) if isinstance(state, bytes) else state)
