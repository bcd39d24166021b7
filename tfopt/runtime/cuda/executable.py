"""A compiled program for one set of shapes, loaded on a device and ready to call."""

import gc
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfopt.errors import Error
from tfopt.forking import Guard
from tfopt.runtime import checks, memory
from tfopt.runtime.cuda.buffer import Buffer
from tfopt.runtime.cuda.device import Device, Memory
from tfopt.runtime.cuda.plan import (
    ARENA,
    HOST_ARENA,
    Choice,
    DeviceImage,
    Graph,
    Loop,
    Place,
    Steps,
    buffer_regions,
)
from tfopt.runtime.executable import Loaded, Results

Action = Callable[[], None]


class DeviceExecutable(Loaded):
    """Its graphs are recorded for one set of buffers, so calls from several threads take turns.

    In place of an array, a call takes the argument's own buffer, and then moves nothing for it.
    """

    def __init__(self, image: DeviceImage, device: Device, key: str | None = None) -> None:
        self.key, self.signature, self._guard = key, image.signature, Guard()
        ends, self._device = image.signature, device
        self._kernels, self._memory = device.load(image.code), _allocate(image, device)
        addresses = {region: block.address for region, block in self._memory.items()}
        for region, array in image.constants.items():
            if array.size:
                device.upload(np.ascontiguousarray(array), addresses[region])
        self._run = _Recorder(device, self._kernels, addresses).sequence(image.steps)
        self._buffers = [
            Buffer(port, device, self._memory[region], is_written=role != "input")
            for region, role, port in buffer_regions(ends)
        ]
        self._status = self._buffers.pop() if ends.checks else None
        self.buffers = self._buffers[: len(ends.inputs) + len(ends.variables)]
        self._makers = [memory.maker(port.static_shape, port.dtype) for port in ends.outputs]

    def attempt(self, *arrays: Any) -> Results | None:
        if not _fit(arrays, self.buffers):
            return None
        outputs = tuple(make() for make in self._makers)
        self._call((*arrays, *outputs))
        return outputs

    def attempt_into(self, *arrays: Any) -> Results | None:
        if not _fit(arrays, self._buffers):
            return None
        self._call(arrays)
        return ()

    def repeat(self, times: int) -> None:
        """Run the last call again with no transfers, and wait. This is for timing the kernels."""
        with self._guard.lock:
            for _ in range(times):
                self._run()
            self._device.download(self._memory[ARENA].address, np.empty(1, np.uint8))

    def _call(self, arrays: Sequence[Any]) -> None:
        status = np.zeros(checks.STATUS_SIZE, np.int64)
        with self._guard.lock:
            for buffer, array in zip(self.buffers, arrays, strict=False):
                if array is not buffer:
                    buffer.fill(array)
            self._run()
            for buffer, array in zip(self._buffers, arrays, strict=True):
                if array is not buffer:
                    buffer.update(array)
            if self._status:
                self._status.update(status)
        if status[0]:
            raise checks.failure(status, self.signature.checks)


def _fit(arrays: Sequence[Any], buffers: Sequence[Buffer]) -> bool:
    return len(arrays) == len(buffers) and all(
        x is buffer or buffer.fits(x) for x, buffer in zip(arrays, buffers, strict=True)
    )


def _allocate(image: DeviceImage, device: Device) -> dict[str, Memory]:
    """Every region has an address, even if it is empty."""
    constants = {region: array.nbytes for region, array in image.constants.items()}
    buffers = {region: port.nbytes for region, _, port in buffer_regions(image.signature)}
    blocks: dict[str, Memory] = {}
    for region, size in {ARENA: image.arena_bytes, **constants, **buffers}.items():
        if (block := device.allocate(max(size, 1))) is None:
            gc.collect()  # a dropped program may still hold memory
            block = device.allocate(max(size, 1))
        if block is None:
            blocks.clear()
            variables = sum(port.nbytes for port in image.signature.variables)
            weights, ends = sum(constants.values()) + variables, sum(buffers.values()) - variables
            raise _no_room(device, weights, image.arena_bytes, ends)
        blocks[region] = block
    if image.host_arena_bytes:
        blocks[HOST_ARENA] = device.allocate_on_host(image.host_arena_bytes)
    return blocks


def _no_room(device: Device, weights: int, arena: int, ends: int) -> Error:
    return Error(
        f"out of memory on {device.name}: the program needs {weights + arena + ends:,} bytes "
        f"({weights:,} for weights, {arena:,} for the arena, {ends:,} for inputs and outputs), "
        f"and {device.free_bytes():,} are free; "
        "use a smaller batch, or set the option memory_budget to shrink the arena"
    )


class _Recorder:
    """Turns steps into functions. The host makes each decision, from a value that it fetches."""

    def __init__(self, device: Device, kernels: object, addresses: Mapping[str, int]) -> None:
        self._device, self._kernels, self._addresses = device, kernels, addresses

    def sequence(self, steps: Steps) -> Action:
        actions = [self._step(step) for step in steps]

        def run() -> None:
            for action in actions:
                action()

        return run

    def _step(self, step: Graph | Loop | Choice) -> Action:
        match step:
            case Graph(tasks=()):
                return self.sequence(())
            case Graph():
                return self._device.record(step, self._kernels, self._addresses)
            case Loop():
                return self._loop(step)
            case Choice():
                return self._choice(step)

    def _loop(self, loop: Loop) -> Action:
        condition, body = self.sequence(loop.condition), self.sequence(loop.body)

        def run() -> None:
            condition()
            while self._read(loop.flag, "uint8"):
                body()
                condition()

        return run

    def _choice(self, choice: Choice) -> Action:
        branches = [self.sequence(branch) for branch in choice.branches]

        def run() -> None:
            index = self._read(choice.index, choice.dtype)
            index = 1 - index if choice.dtype == "bool" else index
            branches[index if 0 <= index < len(branches) else -1]()

        return run

    def _read(self, place: Place, dtype: str) -> int:
        value = np.empty(1, dtype)
        self._device.download(self._addresses[place.region] + place.offset, value)
        return int(value[0])
