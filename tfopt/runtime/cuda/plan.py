"""What the GPU back end produces: kernels, and a plan for launching them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tfopt.runtime.signature import Port, Signature

WARP = 32
ALIGNMENT = 256  # of every region
ARENA, HOST_ARENA = "arena", "host_arena"  # only the second is in the host's memory


def buffer_region(position: int) -> str:
    """The region of one of `Signature.buffers`. A variable is only ever in its first."""
    return f"buffer{position}"


def buffer_regions(ends: Signature) -> Iterator[tuple[str, str, Port]]:
    """The region, the role and the port of each input, variable and output, and of any status."""
    roles = {"input": ends.inputs, "variable": ends.variables, "output": ends.outputs}
    roles |= {"": ends.variables, "status": ends.status}
    buffers = ((role, port) for role, ports in roles.items() for port in ports)
    return ((buffer_region(n), role, port) for n, (role, port) in enumerate(buffers) if role)


class Place(NamedTuple):
    region: str  # a buffer, a constant, or one of the two arenas
    offset: int = 0  # in bytes


@dataclass(frozen=True)
class Launch:
    """A kernel takes a pointer for each buffer. Its grid and its blocks have one dimension."""

    kernel: str
    buffers: tuple[Place, ...]
    blocks: int
    threads: int
    shared_bytes: int = 0


@dataclass(frozen=True)
class Copy:
    source: Place
    destination: Place
    size: int  # in bytes


@dataclass(frozen=True)
class Product:
    """For cuBLAS: `result = left @ right`, for each of `batch` dense row-major matrices in turn.

    The sums are in float32, or in float64 for that type.
    """

    left: Place
    right: Place
    result: Place
    dtype: str
    batch: int
    rows: int
    columns: int
    depth: int
    is_left_transposed: bool = False
    is_right_transposed: bool = False


class Task(NamedTuple):
    """It starts after the earlier tasks of its stream, and after those at the positions `waits`."""

    work: Launch | Copy | Product
    stream: int = 0
    waits: tuple[int, ...] = ()


@dataclass(frozen=True)
class Graph:
    """Tasks with no decision between them. They have all ended before the next step starts."""

    tasks: tuple[Task, ...]


@dataclass(frozen=True)
class Loop:
    """Run `condition`, and then, for as long as the byte at `flag` is not zero, `body` and it."""

    condition: "Steps"
    flag: Place
    body: "Steps"


@dataclass(frozen=True)
class Choice:
    """Run the branch at the index, or the last if there is none. A true bool chooses the first."""

    index: Place
    dtype: str
    branches: "tuple[Steps, ...]"


Steps = tuple[Graph | Loop | Choice, ...]


@dataclass(frozen=True)
class DeviceImage:
    code: bytes  # PTX, or for the simulator an object file
    steps: Steps
    constants: Mapping[str, np.ndarray]  # by region
    signature: Signature
    arena_bytes: int
    host_arena_bytes: int = 0
