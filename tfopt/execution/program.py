"""What `compile` and `interpret` return."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from tfopt.errors import within
from tfopt.runtime.signature import Port, Signature

Runner = Callable[[Sequence[np.ndarray]], tuple[np.ndarray, ...]]

_MOST_SPECIALIZATIONS = 64


class Program:
    """Call it with one array per input, in order or by name. It returns a tuple of new arrays.

    It specialises itself the first time it sees a set of shapes, and keeps the latest 64 such
    specialisations. Several threads may call it at once.
    """

    def __init__(
        self,
        signature: Signature,
        specialize: Callable[[Sequence[np.ndarray]], Runner],
        shape_deciding: Sequence[int] = (),
        source: str | None = None,
    ) -> None:
        self._signature, self._specialize = signature, specialize
        self._shape_deciding, self._source = shape_deciding, source
        self._runners: dict[Hashable, Runner] = {}
        self._lock = threading.Lock()

    @property
    def inputs(self) -> tuple[Port, ...]:
        """The `name`, `dtype` and `shape` of each input. None in a shape means any size."""
        return self._signature.inputs

    @property
    def outputs(self) -> tuple[Port, ...]:
        return self._signature.outputs

    @property
    def host_ops(self) -> tuple[str, ...]:
        """The op types that ran outside compiled code. None do: such a model is refused."""
        return ()

    def __call__(self, /, *arrays: Any, **named: Any) -> tuple[np.ndarray, ...]:
        # Arrays like those of an earlier call were checked then. This path is worth microseconds.
        if not named and (runner := self._runners.get(_layouts(arrays))):
            return runner(arrays)
        with within(self._source):
            checked = self._signature.bind(arrays, named)
        return self._runner_for(checked)(checked)

    def _runner_for(self, arrays: Sequence[np.ndarray]) -> Runner:
        key = _layouts(arrays)
        if self._shape_deciding:
            key = key, *(arrays[position].tobytes() for position in self._shape_deciding)
        with self._lock:
            if key not in self._runners:
                if len(self._runners) == _MOST_SPECIALIZATIONS:
                    del self._runners[next(iter(self._runners))]
                self._runners[key] = self._specialize(arrays)
            return self._runners[key]


def _layouts(arrays: Sequence[Any]) -> Hashable:
    """All that decides whether compiled code can take these arrays as they are."""
    return tuple(
        [
            type(x) is np.ndarray
            and (flags := x.flags).c_contiguous
            and flags.aligned
            and (x.dtype, x.shape)
            for x in arrays
        ]
    )
