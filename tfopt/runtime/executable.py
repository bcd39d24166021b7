"""A compiled program for one set of shapes, loaded and ready to call."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from tfopt.errors import Error
from tfopt.runtime import checks, native, pool
from tfopt.runtime.signature import Port, Signature
from tfopt.targets import CACHE_LINE

ENTRY = "tfopt_main"
"""`void tfopt_main(void *team, void *buffer..., void *arena)`: see `Signature.buffers`"""

_WORTH_ALIGNING = 32 * 1024  # bytes; for less, aligning an output costs more than it saves
_pointer_to: Callable[..., object] = functools.partial(
    native.ffi.from_buffer, native.ffi.typeof("char[]")
)


@dataclass(frozen=True)
class Image:
    """What a back end produces."""

    object_code: bytes
    constants: Mapping[str, np.ndarray]  # by the symbol that the object code imports
    signature: Signature
    arena_bytes: int


class Executable:
    """Callable from several threads at once: each call borrows an arena of its own."""

    def __init__(self, image: Image, threads: int) -> None:
        self._constants, imports = _lay_out(image.constants)
        imports[pool.PARALLEL_FOR] = pool.parallel_for_address()
        self._library = native.link(image.object_code, [ENTRY], imports)
        signature = image.signature
        pointers = ["void *"] * (len(signature.buffers) + 2)
        self._entry = native.ffi.cast(f"void(*)({', '.join(pointers)})", self._library[ENTRY])
        self._team = native.ffi.new("int64_t *", threads)
        self._allocators = [_allocator(port) for port in signature.outputs]
        self._count, self._checks = len(signature.inputs), signature.checks
        self._arena_bytes = image.arena_bytes
        self._idle_arenas: list[object] = []

    def __call__(self, inputs: Sequence[np.ndarray]) -> tuple[np.ndarray, ...]:
        """Run on the inputs and variables: contiguous, aligned, and of the signature's types."""
        try:
            arena = self._idle_arenas.pop()
        except IndexError:
            arena = _pointer_to(_aligned_bytes(self._arena_bytes))
        outputs = [allocate() for allocate in self._allocators]
        status = [np.empty(checks.STATUS_SIZE, np.int64)] if self._checks else ()
        buffers = *inputs, *outputs, *inputs[self._count :], *status
        self._entry(self._team, *map(_pointer_to, buffers), arena)
        self._idle_arenas.append(arena)
        if status and status[0][0]:
            raise checks.failure(status[0], self._checks)
        return tuple(outputs)


def _aligned_bytes(count: int) -> np.ndarray:
    try:
        block = np.empty(count + CACHE_LINE, np.uint8)
    except (MemoryError, ValueError):
        raise Error(f"cannot allocate the {count:,} bytes that the program needs") from None
    start = -block.ctypes.data % CACHE_LINE
    return block[start : start + count]


def _allocator(port: Port) -> Callable[[], np.ndarray]:
    shape = tuple(size or 0 for size in port.shape or ())
    size = math.prod(shape) * port.dtype.itemsize
    if size < _WORTH_ALIGNING:
        return functools.partial(np.empty, shape, port.dtype)
    return lambda: np.ndarray(shape, port.dtype, _aligned_bytes(size))


def _lay_out(constants: Mapping[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """Copy the constants into one block, in order, and give each one's address."""
    offsets, end = {}, 0
    for name, array in constants.items():
        offsets[name] = end
        end += -(-array.nbytes // CACHE_LINE) * CACHE_LINE
    block = _aligned_bytes(end + CACHE_LINE)
    for name, array in constants.items():
        np.ndarray(array.shape, array.dtype, block, offsets[name])[...] = array
    return block, {name: block.ctypes.data + offset for name, offset in offsets.items()}
