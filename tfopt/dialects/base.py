"""What the graph and HLO dialects have in common, so that one rewrite engine serves both."""

import functools
import inspect
from abc import ABCMeta
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np
from xdsl.dialects.builtin import FileLineColLoc, NameLoc, NoneAttr, StringAttr, SymbolRefAttr
from xdsl.ir import Operation, SSAValue
from xdsl.irdl import IRDLOperation, irdl_op_definition
from xdsl.printer import Printer
from xdsl.traits import ConstantLike
from xdsl.utils.exceptions import VerifyException

from tfopt.dialects.attributes import to_python
from tfopt.errors import Error

OpT = TypeVar("OpT", bound=IRDLOperation)


class _PlainMeta(ABCMeta):
    """Gives `isinstance` back its usual speed. Ops have no virtual subclasses to look for.

    An ABC would search all of its subclasses for each new class that it is asked about.
    """

    __instancecheck__ = type.__instancecheck__  # pyright: ignore[reportAssignmentType]
    __subclasscheck__ = type.__subclasscheck__  # pyright: ignore[reportAssignmentType]


class CheckedOp(IRDLOperation, metaclass=_PlainMeta):
    """An op whose constraints are stated in `check`, by raising `Error`."""

    def check(self) -> None:
        pass

    def verify_(self) -> None:
        try:
            self.check()
        except Error as error:
            raise VerifyException(str(error)) from None


class TensorOp(CheckedOp):
    """An op from tensors to tensors, whose result types follow from its inputs and parameters."""

    COMMUTATIVE: ClassVar[bool] = False

    @classmethod
    def make(cls, *inputs: SSAValue, **params: Any) -> Self:
        """A new op, with its result types inferred."""
        raise NotImplementedError

    @staticmethod
    def constant(array: np.ndarray) -> "TensorOp":
        """A constant of this op's dialect."""
        raise NotImplementedError

    @property
    def inputs(self) -> Sequence[SSAValue]:
        """The operands that carry data."""
        return self.operands

    @property
    def params(self) -> dict[str, Any]:
        """The keywords with which `make` builds an op like this one."""
        return {name: to_python(value) for name, value in self.properties.items()}


def derive(family: type[OpT], name: str, fields: Mapping[str, Any] = {}, **facts: Any) -> type[OpT]:
    """A new IRDL op class in `family`, with IRDL `fields` and the class constants `facts`."""
    plain = type(name.partition(".")[2], (family,), {"name": name, **fields})
    op = irdl_op_definition(cast(type[OpT], plain))
    for fact, value in facts.items():  # afterwards, as IRDL rejects constants it cannot see typed
        setattr(op, fact, value)
    return op


def constant_value(value: SSAValue) -> np.ndarray | None:
    """The array that `value` is known to hold."""
    op = value.owner
    if isinstance(op, TensorOp) and op.has_trait(ConstantLike) and not op.operands:
        return to_python(op.properties["value"])
    return None


def call_with(function: Callable[..., Any], args: Sequence[Any], offered: Mapping[str, Any]) -> Any:
    """Call a rule with those of the `offered` keywords that it names."""
    return function(*args, **{k: offered[k] for k in _keywords(function) if k in offered})


@functools.cache
def _keywords(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


def named(name: str) -> NameLoc:
    """The location that records a node's name. An attribute would get in the way of CSE."""
    return NameLoc(StringAttr(name), NoneAttr())


def name_of(op: Operation) -> str | None:
    return op.location.desc.data if isinstance(op.location, NameLoc) else None


def print_name(op: Operation, printer: Printer) -> None:
    if isinstance(op.location, NameLoc) and not printer.print_debuginfo:
        printer.print_string(" ")
        printer.print_attribute(op.location)


def type_name(op: Operation) -> str:
    """What users call this kind of op: "Conv2D", "stablehlo.add"."""
    if target := op.properties.get("call_target_name"):
        return f"{op.name} {SymbolRefAttr(to_python(target))}"
    opaque_type = op.properties.get("op_type")
    return to_python(opaque_type) if opaque_type else op.name.removeprefix("graph.")


def source_of(op: Operation) -> str | None:
    """The name of the node that `op` comes from, or else its line."""
    return name_of(op) or whereabouts(op) or None


def whereabouts(op: Operation) -> str:
    """Where the user finds `op` in the model, or "" if that is not known."""
    if isinstance(op.location, FileLineColLoc):
        return f"line {op.location.line.data}"
    return "" if name_of(op) is None else f"node {name_of(op)!r}"


def describe(op: Operation) -> str:
    """How an error message refers to `op`."""
    return f"{place} ({type_name(op)})" if (place := whereabouts(op)) else type_name(op)
