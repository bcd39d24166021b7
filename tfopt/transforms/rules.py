"""Rewrites as data, for graph and HLO ops alike.

    Rule("drop-identity", Op(Identity, "x"), "x", Numerics.EXACT)

The left side is a term. In it a string matches any value and names it, `Constant` matches a
constant and names its array, and `Op` matches an op by class and inputs, either way round if it
commutes. The right side is a term too, where an array makes a constant. It can instead be a
function, which takes the names that it needs by keyword and returns a term, or None to decline.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Operation, SSAValue
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
)

from tfopt.dialects.base import TensorOp, call_with, constant_value
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass

Bindings: TypeAlias = dict[str, Any]
Term: TypeAlias = "str | Constant | Op | SSAValue | np.ndarray"
Kinds: TypeAlias = type[TensorOp] | tuple[type[TensorOp], ...]


@dataclass(frozen=True)
class Constant:
    name: str


class Op:
    """An op of one of `kinds` with the given inputs and parameters.

    When matching, `name` binds the op, and `sole` requires that nothing else uses its result.
    """

    def __init__(
        self, kinds: Kinds, *inputs: Term, name: str = "", sole: bool = False, **params: Any
    ) -> None:
        self.kinds = kinds if isinstance(kinds, tuple) else (kinds,)
        self.inputs, self.name, self.sole, self.params = inputs, name, sole, params

    @staticmethod
    def like(op: TensorOp, *inputs: Term, **changes: Any) -> Op:
        """An op of the same class and parameters as a matched one. None removes a parameter."""
        params = {name: value for name, value in (op.params | changes).items() if value is not None}
        return Op(type(op), *inputs, **params)


@dataclass(frozen=True)
class Rule:
    name: str
    old: Op
    new: Term | Callable[..., Term | None]
    numerics: Numerics


def rule(old: Op, numerics: Numerics) -> Callable[[Callable[..., Term | None]], Rule]:
    """Make a rule from the function that computes its right side."""
    return lambda new: Rule(new.__name__.replace("_", "-"), old, new, numerics)


def _matches(term: Term, value: SSAValue, bound: Bindings) -> Iterator[Bindings]:
    """Every way in which `term` describes `value`, given what is `bound` so far."""
    match term:
        case str() if bound.get(term, value) is value:
            yield bound | {term: value}
        case Constant(name) if (array := constant_value(value)) is not None:
            yield bound | {name: array}
        case Op() if isinstance(op := value.owner, term.kinds) and _fits(term, op, value):
            bound = bound | {term.name: op}
            yield from _match_all(term.inputs, op.inputs, bound)
            if op.COMMUTATIVE:
                yield from _match_all(term.inputs, op.inputs[::-1], bound)


def _fits(term: Op, op: TensorOp, value: SSAValue) -> bool:
    """A term stands for its op's first result. An op with control inputs is left as it is."""
    return (
        value is op.results[0]
        and len(op.operands) == len(op.inputs) == len(term.inputs)
        and not any(other.uses for other in op.results[1:])
        and (value.has_one_use() or not term.sole)
        and all(op.params[key] == wanted for key, wanted in term.params.items())
    )


def _match_all(
    terms: Sequence[Term], values: Sequence[SSAValue], bound: Bindings
) -> Iterator[Bindings]:
    if not terms:
        yield bound
        return
    for extended in _matches(terms[0], values[0], bound):
        yield from _match_all(terms[1:], values[1:], extended)


def _build(term: Term, bound: Bindings, root: TensorOp, rewriter: PatternRewriter) -> SSAValue:
    match term:
        case SSAValue():
            return term
        case str(name) | Constant(name):
            return _build(bound[name], bound, root, rewriter)
        case Op():
            inputs = [_build(input, bound, root, rewriter) for input in term.inputs]
            op = term.kinds[0].make(*inputs, **term.params)
        case _:
            op = root.constant(np.asarray(term))
    op.location = root.location
    if "device" in root.attributes:
        op.attributes["device"] = root.attributes["device"]
    return rewriter.insert(op).results[0]


class RuleSet(RewritePattern):
    """The rules that a numerics level allows, looked up by their root op."""

    def __init__(self, rules: Iterable[Rule], numerics: Numerics) -> None:
        self._by_root = defaultdict[type[Operation], list[Rule]](list)
        for rule in rules:
            for kind in rule.old.kinds if rule.numerics <= numerics else ():
                self._by_root[kind].append(rule)

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        for rule in self._by_root.get(type(op), ()):
            assert isinstance(op, TensorOp)
            for bound in _matches(rule.old, op.results[0], {}):
                new = call_with(rule.new, (), bound) if callable(rule.new) else rule.new
                if new is not None:
                    unused = [None] * (len(op.results) - 1)
                    return rewriter.replace(op, (), [_build(new, bound, op, rewriter), *unused])


def apply_rules(rules: Iterable[Rule], numerics: Numerics, function: FuncOp) -> None:
    """Rewrite until no rule applies, removing the ops that this leaves unused."""
    applier = GreedyRewritePatternApplier([RuleSet(rules, numerics)])
    PatternRewriteWalker(applier).rewrite_region(function.body)


@dataclass(frozen=True)
class RulePass(TensorPass):
    """A pass that is just a list of rules."""

    RULES: ClassVar[Sequence[Rule]]
    numerics: str = "default"

    def run_on(self, function: FuncOp) -> None:
        apply_rules(self.RULES, Numerics.named(self.numerics), function)
