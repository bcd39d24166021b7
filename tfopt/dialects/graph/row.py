"""The description of a TensorFlow op: its operands, attributes and shape rule."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfopt.dialects.base import call_with
from tfopt.errors import require
from tfopt.runtime.signature import Shape

T = TypeVar("T")


class Kinds(str):
    """The dtypes that a type attribute admits, by NumPy's letters for their families."""


class Operand(NamedTuple):
    """What a shape rule is told of an operand."""

    shape: Shape
    value: np.ndarray | None = None  # given for a `const` operand, where it is known


class Slot(NamedTuple):
    """An operand in a signature: "x: T", "values: N*T" for a list, "axis: const Tidx"."""

    name: str
    is_const: bool  # it decides a shape, so its value is needed when compiling
    length: str  # for a list, the attribute that holds its length in a GraphDef
    type: str  # the attribute that holds its dtype in a GraphDef

    @staticmethod
    def parse(text: str) -> "Slot":
        match = re.fullmatch(r"(\w+): (const )?(?:(\w+)\*)?(\w+)", text.strip())
        assert match, f"not an operand: {text!r}"
        return Slot(match[1], bool(match[2]), match[3] or "", match[4])


@dataclass(frozen=True)
class Row:
    """An op's definition. Dtypes and list lengths are not stored in the IR: operands show them."""

    slots: tuple[Slot, ...]
    results: tuple[str, ...]  # each one's type attribute
    shape_rule: Callable[..., Any]
    attributes: Mapping[str, Any]  # each one's default, or its Python type if it has none
    derived: Mapping[str, Callable[..., Any]]  # values that rules can ask for beside attributes
    kinds: Mapping[str, Kinds]  # by type attribute
    result_dtypes: Mapping[str, np.dtype | None]  # type attributes that no operand has; defaults

    @staticmethod
    def parse(signature: str, shape_rule: Callable[..., Any], facts: Mapping[str, Any]) -> "Row":
        operands, _, outputs = signature.partition("->")
        slots = tuple(Slot.parse(text) for text in operands.split(",") if text.strip())
        results = tuple(outputs.replace(",", " ").split())
        free = {name: facts.get(name) for name in results if all(s.type != name for s in slots)}
        kinds = {name: fact for name, fact in facts.items() if isinstance(fact, Kinds)}
        derived = {name: fact for name, fact in facts.items() if inspect.isfunction(fact)}
        attributes = {
            name: fact for name, fact in facts.items() if name not in free | kinds | derived
        }
        return Row(slots, results, shape_rule, attributes, derived, kinds, free)

    @property
    def implied_attributes(self) -> set[str]:
        """The GraphDef attributes that the operands imply."""
        return {name for slot in self.slots for name in (slot.length, slot.type) if name}

    def slots_for(self, count: int) -> list[Slot]:
        """The slot of each of `count` operands."""
        extra = count - len(self.slots)
        names = ", ".join(slot.name for slot in self.slots)
        has_list = any(slot.length for slot in self.slots)
        require(
            extra == 0 or (extra > 0 and has_list), f"takes ({names}), but has {count} input(s)"
        )
        return [slot for slot in self.slots for _ in range(1 + extra if slot.length else 1)]

    def group(self, operands: Sequence[T]) -> list[T | list[T]]:
        """One argument per slot, with a list's operands gathered."""
        pairs = list(zip(self.slots_for(len(operands)), operands, strict=True))
        groups = [[operand for owner, operand in pairs if owner is slot] for slot in self.slots]
        return [g if slot.length else g[0] for slot, g in zip(self.slots, groups, strict=True)]

    def call(
        self, rule: Callable[..., Any], operands: Sequence[Any], params: Mapping[str, Any]
    ) -> Any:
        """Call a shape rule or a lowering: an argument per slot, and the keywords it names."""
        derived = {name: call_with(derive, (), params) for name, derive in self.derived.items()}
        return call_with(rule, self.group(operands), {**params, **derived})

    def result_shapes(self, operands: Sequence[Operand], params: Mapping[str, Any]) -> list[Shape]:
        shapes = self.call(self.shape_rule, operands, params)
        return shapes[: len(self.results)] if isinstance(shapes, list) else [shapes]
