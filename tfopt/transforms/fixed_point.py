"""Repeating passes until they change nothing."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, SSAValue

from tfopt.transforms.passes import Group, Pass, run_passes

MOST_ROUNDS = 32  # models need three or four


class Rounds(Enum):
    EACH = auto()
    FIRST = auto()
    LAST = auto()  # once, after the others have settled, as they would undo its work


@dataclass(frozen=True)
class FixedPoint(Group):
    """Run passes in turn, again and again, but none on a state of the module that it has seen.

    So the last round costs next to nothing, and passes that undo each other come to an end too.
    """

    name = "fixed-point"
    steps: Sequence[tuple[Pass, Rounds]]

    def run(self, module: ModuleOp) -> None:
        fingerprint, seen = Fingerprint(), set[tuple[Pass, int]]()
        state = fingerprint(module)
        passes = self._passes(Rounds.EACH, Rounds.FIRST)
        for _ in range(MOST_ROUNDS):
            busy: list[str] = []
            for step in passes:
                if (step, state) not in seen:
                    seen.add((step, state))
                    run_passes([step], module)
                    if state != (state := fingerprint(module)):
                        busy.append(step.name)
            if not busy:
                break
            passes = self._passes(Rounds.EACH)
        else:
            still = ", ".join(busy)  # pyright: ignore[reportPossiblyUnboundVariable]
            warnings.warn(f"{still} had not settled after {MOST_ROUNDS} rounds", stacklevel=1)
        run_passes(self._passes(Rounds.LAST), module)

    def _passes(self, *wanted: Rounds) -> list[Pass]:
        return [step for step, rounds in self.steps if rounds in wanted]


class Fingerprint:
    """A hash of a module's structure. Making an op anew, just as it was, does not change it."""

    def __init__(self) -> None:
        # Attributes are slow to hash, and immutable. Holding one keeps its id from being reused.
        self._hashes: dict[int, tuple[int, Attribute]] = {}

    def __call__(self, module: ModuleOp) -> int:
        earlier, self._hashes = self._hashes, {}
        hashes, numbers, parts = self._hashes, dict[SSAValue, int](), list[object]()
        attributes: list[Attribute] = []
        for op in module.walk():
            parts += (type(op), *map(numbers.get, op.operands), *op.attributes)
            attributes += (*op.properties.values(), *op.attributes.values())
            values = op.results
            if op.regions:
                values = [*values, *(x for r in op.regions for b in r.blocks for x in b.args)]
            for value in values:
                numbers[value] = len(numbers)
                attributes.append(value.type)
        for attribute in attributes:
            key = id(attribute)
            hashes[key] = known = (
                hashes.get(key) or earlier.get(key) or (hash(attribute), attribute)
            )
            parts.append(known[0])
        return hash(tuple(parts))
