"""Rewrites as data, for graph and HLO ops alike.

    Rule("drop-identity", Op(Identity, "x"), "x", Numerics.EXACT)
    Rule("square", Op(Power, "x", 2), lambda x: x * x, {"iu": EXACT, "f": DEFAULT})

The left side is a term, as `terms.py` describes them. So is the right side, where an array makes
a constant and a number fills the result, but as an input of a graph's op is a scalar.

It can instead be a function, which asks by name for what the left side bound, for the root `op` and
for that op's parameters. Its keyword-only parameters get values as they are, as all do in a graph;
the others get HLO values as tensors to compute with. It returns a term or a tensor, a list with one
for each result, or None to decline.

A rule also declines if its replacement has another type than the original. In a graph, a
replacement waits for any input that it drops, if an error or another effect could be lost with it.
And a rule declines if it would change when a reference variable that is being written is read.
"""

from __future__ import annotations

import functools
import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, ClassVar, TypeAlias

import numpy as np
from xdsl.dialects.func import FuncOp
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.pattern_rewriter import (
    GreedyRewritePatternApplier,
    PatternRewriter,
    PatternRewriteWalker,
    RewritePattern,
)
from xdsl.rewriter import InsertPoint

from tfopt import lazy
from tfopt.dialects import graph, hlo
from tfopt.dialects.base import TensorOp, describe
from tfopt.dialects.graph.row import FIXED_DTYPES
from tfopt.dialects.module import captured
from tfopt.dialects.types import Spec, as_array, dtype_of, element_of, is_numeric, kind, shape_of
from tfopt.errors import Error, blame, require, unknown, within
from tfopt.runtime.signature import compatible
from tfopt.semantics.builders import Emitter, Tensor
from tfopt.semantics.trace import Tracer
from tfopt.transforms import remarks
from tfopt.transforms.numerics import Numerics
from tfopt.transforms.passes import TensorPass, unfused_ops
from tfopt.transforms.terms import Bindings, Constant, Op, Splat, Term, matches

effects = lazy.Module("tfopt.transforms.graph.effects")
variables = lazy.Module("tfopt.transforms.graph.variables")

__all__ = ["Constant", "Op", "Rule", "RulePass", "Splat", "Term", "apply_rules", "rule"]

Levels: TypeAlias = Numerics | Mapping[str, Numerics]
"""One level, or one for each kind of dtype that the root's first input may have: "biufc"."""

_NUMBERS = Number, np.generic
_MOST_REWRITES_PER_OP = 1000  # far more than rules that terminate need


@dataclass(frozen=True)
class Rule:
    name: str
    old: Op
    new: Term | Callable[..., Any]
    numerics: Levels
    when: Callable[..., Any] | None = None  # a guard, which is called as `new` is

    def __post_init__(self) -> None:
        levels = self.numerics if isinstance(self.numerics, Mapping) else {"f": self.numerics}
        with within(f"rule {self.name}"):
            require(isinstance(self.name, str), "its first argument must be its name")
            require(isinstance(self.old, Op), f"it must match an Op(...), not {self.old!r}")
            _require_matchable(self.old)
            require(self.when is None or callable(self.when), "its guard must be a function")
            for kinds, level in levels.items():
                require(isinstance(level, Numerics), "its level must be EXACT, DEFAULT or FAST")
                are_kinds = isinstance(kinds, str) and set(kinds) <= set("biufcOV?")
                require(are_kinds, f"{kinds!r} must be letters of 'biufc', for kinds of dtype")

    def level_for(self, dtype_kind: str) -> Numerics | None:
        """None if the rule never holds for that kind."""
        if isinstance(self.numerics, Numerics):
            return self.numerics
        return min(
            (level for key, level in self.numerics.items() if dtype_kind in key), default=None
        )

    def is_allowed(self, numerics: Numerics, dtype_kind: str) -> bool:
        return (level := self.level_for(dtype_kind)) is not None and level <= numerics


def _require_matchable(term: Op) -> None:
    """A pattern that leaves out an input, such as the axes of a Sum, would silently never match."""
    count, (first, *others) = len(term.inputs), term.kinds
    is_family = others or not hasattr(first, "name")
    if not (is_family or any(isinstance(x, str) and x.startswith("*") for x in term.inputs)):
        with within(first.name):
            if issubclass(first, hlo.HloOp):
                require(first.ARITY in (None, count), f"cannot take {count} operand(s)")
            elif issubclass(first, graph.GraphOp):
                first.ROW.slots_for(count)
    for inner in term.inputs:
        is_term = isinstance(inner, str | int | float | Splat | Constant | Op)
        require(is_term, f"{inner!r} is not a term; match a Constant, and test it in a guard")
        if isinstance(inner, Op):
            _require_matchable(inner)


def rule(old: Op, numerics: Levels) -> Callable[[Callable[..., Any]], Rule]:
    """Make a rule from the function that computes its right side."""
    return lambda new: Rule(new.__name__.replace("_", "-"), old, new, numerics)


class _Attempt:
    """One match of a rule. Its replacement is built aside, so that it can be given up."""

    def __init__(self, root: TensorOp, bound: Bindings, rule_set: RuleSet) -> None:
        self._root, self._bound, self._rule_set, self._block = root, bound, rule_set, Block()
        self._emitter = Emitter(InsertPoint.at_end(self._block), root)

    def rewrite(self, rule: Rule, rewriter: PatternRewriter) -> bool:
        if isinstance(values := self._replacement(rule), str):
            self._block.drop_all_references()
            return False
        remarks.fired(rule.name, self._root)
        if not self._rule_set.tainted.isdisjoint(self._root.results):
            values = self._keeping_effects(values)
        rewriter.replace(self._root, list(map(self._block.detach_op, [*self._block.ops])), values)
        return True

    def obstacle(self, rule: Rule) -> str | None:
        """Why the rule would decline, if it would. Nothing changes."""
        values = self._replacement(rule)
        self._block.drop_all_references()
        return values if isinstance(values, str) else None

    def _keeping_effects(self, values: list[SSAValue | None]) -> list[SSAValue | None]:
        matched = [op for op in self._bound.values() if isinstance(op, TensorOp)]
        used = {*values, *(x for op in self._block.ops for x in op.operands)}
        for op in matched:  # users come first
            used.update(() if used.isdisjoint(op.results) else op.operands)
        dropped = self._dropped(matched, used)
        controls = [x if x.type == graph.CONTROL else self._add(graph.Done.of(x)) for x in dropped]
        if controls:
            values = [
                x and self._add(graph.ops.Identity.make(x, controls=controls)) for x in values
            ]
        self._rule_set.tainted.update(result for op in self._block.ops for result in op.results)
        return values

    def _dropped(self, matched: Sequence[Operation], used: set[SSAValue | None]) -> list[SSAValue]:
        """The inputs with effects that lose a user. One that dies with it stands for its own."""
        gone, dropped = set(matched), dict[SSAValue, None]()
        pending = [x for op in matched for x in op.operands]
        for value in pending:
            if value in used or value not in self._rule_set.tainted or (op := value.owner) in gone:
                continue
            if isinstance(op, TensorOp) and _goes_unnoticed(op, gone):
                gone.add(op)
                pending += op.operands
            else:
                dropped[value] = None
        return list(dropped)

    def _replacement(self, rule: Rule) -> list[SSAValue | None] | str:
        """A value for each result, or else the reason why there is none."""
        if rule.when and not self._call(rule.when):
            return _condition(rule.when)
        if (new := self._call(rule.new) if callable(rule.new) else rule.new) is None:
            return "it does not hold for these operands"
        terms = new if isinstance(new, list) else [new, *[None] * (len(self._root.results) - 1)]
        count = len(self._root.results)
        require(len(terms) == count, f"it must give {count} result(s), not {len(terms)}")
        values = [None if term is None else self._build(term) for term in terms]
        if not all(map(_can_replace, self._root.results, values)):
            return "the result would have another type or shape"
        return "it would move the read of a variable" if self._moves_a_read(values) else values

    def _moves_a_read(self, values: list[SSAValue | None]) -> bool:
        """Only a view of a reference variable, which reads nothing yet, can give way to another."""
        if not isinstance(self._root, graph.Node) or not (views := self._rule_set.views):
            return False
        if isinstance(self._root, variables.VIEWS) and self._root.results[0] in views:
            views.update(filter(None, values))
            return False
        return not views.isdisjoint([*values, *(x for op in self._block.ops for x in op.operands)])

    def _call(self, function: Callable[..., Any]) -> Any:
        args, keywords = list[Any](), dict[str, Any]()
        for parameter in _parameters(function):
            value = self._named(parameter.name)
            if parameter.kind is parameter.KEYWORD_ONLY:
                keywords[parameter.name] = value
            else:
                args += value if parameter.kind is parameter.VAR_POSITIONAL else [value]
        if isinstance(self._root, hlo.HloOp):
            args = [self._emitter.wrap(x) if isinstance(x, SSAValue) else x for x in args]
        return function(*args, **keywords)

    def _named(self, name: str) -> Any:
        if name in self._bound:
            return self._bound[name]
        if name == "regions":  # as functions of tensors, which is how a builder takes them
            scope = {value: self._emitter.wrap(value) for value in captured(self._root)}
            return [Tracer(self._emitter, scope).function(r.block) for r in self._root.regions]
        if name == "op":
            return self._root
        if name not in (params := self._root.params):
            raise self._unbound(name, "op", *params)
        return params[name]

    def _unbound(self, name: str, *others: str) -> Error:
        return unknown("name", name, [*(x for x in self._bound if x[0] != "#"), *others])

    def _build(self, term: Any) -> SSAValue:
        match term:
            case SSAValue():
                return term
            case Tensor():
                return term.value
            case TensorOp():
                return term.results[0]
            case str(name) | Constant(name) | Splat(name):
                if name not in self._bound:
                    raise self._unbound(name)
                return self._build(self._bound[name])
            case Op():
                op = term.kinds[0].make(*self._inputs(term), **term.params)
            case np.ndarray():
                op = self._root.constant(term)
            case Number() | np.generic():
                dtype, shape = Spec.of(self._root.results[0])
                op = self._root.constant(np.broadcast_to(as_array(term, dtype), shape))
            case _:
                raise Error(f"its replacement must be a term or a tensor, not {term!r}")
        return self._add(op)

    def _inputs(self, term: Op) -> list[SSAValue]:
        """A graph's ops broadcast, so there a number is a scalar, of the dtype they imply."""
        if not issubclass(made := term.kinds[0], graph.GraphOp):
            return list(map(self._build, term.inputs))
        named = (x.name if isinstance(x, Splat) else x for x in term.inputs)
        terms = [self._bound.get(x, x) if isinstance(x, str) else x for x in named]
        built = {n: self._build(x) for n, x in enumerate(terms) if not isinstance(x, _NUMBERS)}
        slots = made.ROW.slots_for(len(terms))
        for n in sorted(set(range(len(terms))) - built.keys()):
            alike = [x for m, x in built.items() if slots[m].type == slots[n].type]
            if slots[n].type in FIXED_DTYPES:
                dtype = FIXED_DTYPES[slots[n].type]
            elif not alike and slots[n].bears_on_shape:
                dtype = FIXED_DTYPES["int32"]
            else:
                dtype = dtype_of([*alike, *self._root.results][0].type)
            built[n] = self._build(as_array(terms[n], dtype))
        return [built[n] for n in range(len(terms))]

    def _add(self, op: Operation) -> SSAValue:
        op.location = self._root.location
        if "device" in self._root.attributes and isinstance(op, TensorOp):
            op.attributes["device"] = self._root.attributes["device"]
        self._block.add_op(op)
        return op.results[0]


def _goes_unnoticed(op: TensorOp, gone: set[Operation]) -> bool:
    """Whether `op` has no effect of its own, and no users but those that are `gone`."""
    users = (use.operation for result in op.results for use in result.uses)
    return all(user in gone for user in users) and not effects.has_effect(op)


@functools.cache
def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return list(inspect.signature(function).parameters.values())


@functools.cache
def _condition(guard: Callable[..., Any]) -> str:
    words = inspect.getdoc(guard) if inspect.isroutine(guard) else None
    return f"its condition fails: {words.splitlines()[0]}" if words else "its guard does not hold"


def _can_replace(old: SSAValue, new: SSAValue | None) -> bool:
    """In a graph, one of two shapes may be better known than the other."""
    if new is None:
        return not old.uses
    if old.type == new.type or not (is_numeric(old.type) and is_numeric(new.type)):
        return True
    same_elements = element_of(old.type) == element_of(new.type)
    return same_elements and compatible(shape_of(old.type), shape_of(new.type))


class RuleSet(RewritePattern):
    """The rules that a numerics level allows, looked up by their root op and its dtype."""

    def __init__(self, rules: Iterable[Rule], numerics: Numerics, function: FuncOp) -> None:
        self._rules, self._numerics = list(rules), numerics
        self._function, self._limit = function, 0
        self._by_root: dict[tuple[type[Operation], str], list[Rule]] = {}
        self._kinds = tuple({kind for rule in self._rules for kind in rule.old.kinds})
        self._is_root = functools.cache(lambda root: issubclass(root, self._kinds))
        self.fired = Counter[str]()

    @functools.cached_property
    def tainted(self) -> set[SSAValue]:
        """Found just before the first rewrite, which most runs never come to."""
        return effects.tainted_values(self._function) if graph.has_nodes(self._function) else set()

    @functools.cached_property
    def views(self) -> set[SSAValue]:
        return variables.views_under(self._function)

    def candidates(self) -> list[Operation]:
        """The ops that a rule may rewrite, and those that may be dead."""
        ops = list(self._function.body.walk())
        self._limit = self._limit or _MOST_REWRITES_PER_OP * len(ops)
        return [op for op in ops if self._is_root(type(op)) or _is_unused(op)]

    def _rules_for(self, op: TensorOp) -> list[Rule]:
        key = root, dtype_kind = type(op), _kind_of(op)
        if key not in self._by_root:
            rules = (rule for rule in self._rules if issubclass(root, rule.old.kinds))
            self._by_root[key] = [r for r in rules if r.is_allowed(self._numerics, dtype_kind)]
        return self._by_root[key]

    def match_and_rewrite(self, op: Operation, rewriter: PatternRewriter, /) -> None:
        if not isinstance(op, TensorOp) or not (rules := self._rules_for(op)) or _is_fused(op):
            return
        producers = [value.owner for value in op.operands]
        for rule in rules:
            if not rule.old.may_take(producers):
                continue
            attempts = (_Attempt(op, bound, self) for bound in matches(rule.old, op, {}))
            try:
                has_fired = any(attempt.rewrite(rule, rewriter) for attempt in attempts)
            except Exception as error:
                blame(error, f"rule {rule.name} on {describe(op)}")
                raise
            if has_fired:
                self.fired[rule.name] += 1
                require(self.fired[rule.name] < self._limit, f"rule {rule.name} applies endlessly")
                return

    def explain(self, op: TensorOp) -> None:
        """Say why each rule that looks as if it applies to `op` has left it alone."""
        for rule in self._rules:
            if (
                not isinstance(op, rule.old.kinds)
                or (level := rule.level_for(_kind_of(op))) is None
            ):
                continue
            attempts = (_Attempt(op, bound, self) for bound in matches(rule.old, op, {}))
            obstacles = [attempt.obstacle(rule) for attempt in attempts]
            if None in obstacles:
                remarks.declined(rule.name, op, f"it needs --numerics {level.name.lower()}")
            elif obstacles and level <= self._numerics and rule.old.is_specific:
                remarks.declined(rule.name, op, str(obstacles[0]))


class _Walker(PatternRewriteWalker):
    """xDSL's, but a sweep skips the ops with which there can be nothing to do."""

    def __init__(self, rule_set: RuleSet) -> None:
        super().__init__(GreedyRewritePatternApplier([rule_set]))
        self._rule_set = rule_set

    def _populate_worklist(self, op: Operation | Region | Block) -> None:
        for candidate in reversed(self._rule_set.candidates()):
            self._worklist.push(candidate)


def _is_unused(op: Operation) -> bool:
    return not op.results or op.results[0].first_use is None


def _kind_of(op: TensorOp) -> str:
    is_typed = op.operands and is_numeric(op.operands[0].type)
    return kind(dtype_of(op.operands[0].type)) if is_typed else "?"


def _is_fused(op: Operation | None) -> bool:
    return op is not None and (isinstance(op, hlo.Fusion) or _is_fused(op.parent_op()))


def apply_rules(rules: Iterable[Rule], numerics: Numerics, function: FuncOp) -> Counter[str]:
    """Rewrite until no rule applies, removing the ops that this leaves unused.

    Where several apply to an op, the first wins. Returns how often each fired.
    """
    rule_set = RuleSet(rules, numerics, function)
    with np.errstate(all="ignore"):  # constants wrap and overflow as they would at run time
        _Walker(rule_set).rewrite_region(function.body)
        for op in unfused_ops(function) if remarks.are_wanted() else ():
            if isinstance(op, TensorOp):
                rule_set.explain(op)
    return rule_set.fired


@dataclass(frozen=True)
class RulePass(TensorPass):
    """A pass that is just a list of rules."""

    RULES: ClassVar[Sequence[Rule]]
    numerics: str = "default"

    def run_on(self, function: FuncOp) -> None:
        apply_rules(self.RULES, Numerics.named(self.numerics), function)
