"""MLIR text, for every stage and for the StableHLO that JAX writes."""

import bisect
import io
import re
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FileLineColLoc,
    FloatAttr,
    IntAttr,
    LocationAttr,
    ModuleOp,
    StringAttr,
    UnitAttr,
    UnknownLoc,
    VectorType,
)
from xdsl.ir import Attribute, Operation, Region, TypeAttribute
from xdsl.irdl import IRDLOperation, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import DiagnosticException, ParseError, UnregisteredConstructException
from xdsl.utils.lexer import Input
from xdsl.utils.mlir_lexer import MLIRLexer, MLIRTokenKind

from tfopt import dialects, limits
from tfopt.dialects.base import named
from tfopt.dialects.elements import Elements, parse_dense
from tfopt.dialects.extent import require_within_limits
from tfopt.dialects.syntax import skip_brackets
from tfopt.errors import Error, require
from tfopt.formats import hints, unsupported

_OP_NAME = re.compile(
    r'^[ \t]*(?:%[^=\n]{1,200}=[ \t]*)?"?(\w+\.[\w.-]+)(?![\w."-]*[ \t]*=)', re.MULTILINE
)
_REFUSALS = (Error, ParseError, DiagnosticException, UnregisteredConstructException, UnicodeError)
# What else xDSL's parsers raise for malformed text. From our own code they are faults,
# which the fuzzer of damaged files looks for.
_MALFORMED = (
    ValueError,
    TypeError,
    LookupError,
    AssertionError,
    ArithmeticError,
    RecursionError,
    NotImplementedError,
    struct.error,
)
_PLAIN_DEPTH = 8  # of the brackets in any model's syntax
_DROPPED = UnitAttr()  # stands for a hint until its dictionary is complete
# xDSL's own pattern backtracks for ever on a string that lacks its end.
_STRING = re.compile(r'"(?:[^"\\\n\v\f]++|\\(?:["nt\\]|[0-9A-Fa-f]{2}))*+"')


class _Lexer(MLIRLexer):
    _unescaped_characters_regex = _STRING


class _Parser(Parser):
    """xDSL's parser, with our tensor literals, UTF-8 strings, and a line number on every op.

    It passes over JAX's debug information and hints.
    """

    def __init__(self, context: Context, text: str, name: str) -> None:
        super().__init__(context, "", name)
        self._parser_state.lexer = _Lexer(Input(text, name))
        self._resume_from(0)
        self.hints: list[Operation] = []
        self._name, self._text = StringAttr(name), text
        self._line_ends = [match.start() for match in re.finditer("\n", text)]
        self._regions, self._lists = -2, 0  # those that are open, past a module and a function
        self._deepest = _PLAIN_DEPTH

    def line_of(self, position: int) -> int:
        return bisect.bisect_left(self._line_ends, position) + 1

    def parse_operation(self) -> Operation:
        start, line = self.pos, self.line_of(self.pos)
        op = super().parse_operation()
        if isinstance(op.location, UnknownLoc):
            op.location = FileLineColLoc(self._name, IntAttr(line), IntAttr(0))
        if hints.is_hint(op):
            self.hints.append(op)
        elif hints.is_lapack(op) and hints.has_other_layouts(self._text[start : self.pos]):
            self.raise_error("a LAPACK call must have JAX's layouts: matrices by columns", start)
        return op

    def _parse_generic_operation(self, op_type: type[Operation]) -> Operation:
        """Its parts are checked at once, since the verifiers of other ops rely on them."""
        start, op = self.pos, super()._parse_generic_operation(op_type)
        if isinstance(op, IRDLOperation):
            try:
                replace(op.get_irdl_definition(), traits=traits_def()).verify(op)
            except DiagnosticException as error:
                self.raise_error(f"{op.name}: {error}", start)
        return op

    def parse_optional_region(self, arguments: Any = None) -> Region | None:
        outer = self._regions, self._lists
        self._regions, self._lists = self._regions + 1, 0
        if self._current_token.kind is MLIRTokenKind.L_BRACE:
            self._reach(self._regions)
        region = super().parse_optional_region(arguments)
        self._regions, self._lists = outer
        return region

    def parse_list(self, *arguments: Any, **keywords: Any) -> list[Any]:
        """Arrays, dictionaries and literals all nest through this."""
        return self._bracketed(super().parse_list, *arguments, **keywords)

    def _parse_tuple_attrs(self) -> Any:
        return self._bracketed(super()._parse_tuple_attrs)

    def _bracketed(self, parse: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        self._lists += 1
        self._reach(self._lists)
        parsed = parse(*arguments, **keywords)
        self._lists -= 1
        return parsed

    def _reach(self, depth: int) -> None:
        if depth > self._deepest:
            limits.require_nesting(depth)
            self._deepest = depth

    def parse_optional_location(self) -> LocationAttr | None:
        """Only a plain name is kept: for the rest, the line in this file says more."""
        if not self.parse_optional_keyword("loc"):
            return None
        self.parse_punctuation("(")
        name = self.parse_optional_str_literal()
        is_plain = name is not None and self._current_token.kind is MLIRTokenKind.R_PAREN
        self._skip_to(")")
        self.parse_punctuation(")")
        return named(name or "") if is_plain else UnknownLoc()

    def _skip_to(self, *ends: str) -> None:
        """Pass over tokens, up to the first of `ends` that is outside all brackets."""
        depth = 0
        while (text := self._current_token.text) not in ends or depth:
            depth += (text in ("(", "[", "{", "<")) - (text in (")", "]", "}", ">"))
            if depth < 0 or self._current_token.kind is MLIRTokenKind.EOF:
                self.raise_error(f"expected {ends[-1]!r}")
            self._consume_token()

    def _parse_attribute_entry(self) -> tuple[str, Attribute]:
        name = self._current_token.text
        if not hints.HINT_ATTRIBUTES.fullmatch(name):
            return super()._parse_attribute_entry()
        self._skip_to(",", "}")
        return name, _DROPPED

    def parse_optional_dictionary_attr_dict(self) -> dict[str, Attribute]:
        return _kept(super().parse_optional_dictionary_attr_dict())

    def parse_optional_properties_dict(self) -> dict[str, Attribute]:
        return _kept(super().parse_optional_properties_dict())

    def _parse_dialect_type_or_attribute_body(
        self, attr_name: str, is_type: bool, is_opaque: bool, starting_opaque_pos: int | None
    ) -> Any:
        if attr_name.startswith("sdy.") or attr_name == "stablehlo.dot_algorithm":
            skip_brackets(self)
            return _DROPPED
        if advice := unsupported.advice(attr_name):
            self.raise_error(f"{attr_name} is not supported{advice}")
        return super()._parse_dialect_type_or_attribute_body(
            attr_name, is_type, is_opaque, starting_opaque_pos
        )

    def _parse_builtin_dense_resource_attr(self) -> Any:
        self.raise_error(f"dense_resource is not supported{unsupported.advice('dense_resource')}")

    def _parse_builtin_dense_attr(self) -> Any:
        type, array = parse_dense(self)
        if isinstance(type, VectorType):  # the LLVM dialect's constants are xDSL's own
            return DenseIntOrFPElementsAttr.from_list(type, array.ravel().tolist())
        return Elements.of(array)

    def parse_optional_builtin_int_or_float_attr(self) -> Any:
        start, number = self.pos, super().parse_optional_builtin_int_or_float_attr()
        if isinstance(number, FloatAttr) and number.type.bitwidth > 64:  # xDSL cannot print one
            self.raise_error(f"numbers of type {number.type} are not supported; use f64", start)
        return number

    def parse_optional_str_literal(self) -> str | None:
        if self._current_token.kind is MLIRTokenKind.BYTES_LIT:  # any string that is not ASCII
            return self.parse_bytes_literal().decode()
        return super().parse_optional_str_literal()


def _kept(entries: dict[str, Attribute]) -> dict[str, Attribute]:
    return {name: value for name, value in entries.items() if value is not _DROPPED}


def parse(text: str, name: str = "<text>") -> ModuleOp:
    """A verified module."""
    context, parser = dialects.context(), None
    context.register_dialect("sdy", lambda: hints.Shardy)
    try:
        parser = _Parser(context, text, name)
        module = parser.parse_module()
    except (*_REFUSALS, *_MALFORMED) as error:
        missing = sorted(
            op for op in set(_OP_NAME.findall(text)) if not context.get_optional_op(op)
        )
        listed = ", ".join(missing) + unsupported.advice(*missing)
        require(not missing, f"these ops are not supported: {listed}")
        if isinstance(error, ParseError):
            position, cause = error.span.start, error.msg
        else:
            position, cause = parser.pos if parser else 0, str(error) or "malformed syntax"
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else cause
        line = text.count("\n", 0, position) + 1
        raise Error(f"line {line}: {' '.join(cause.split())[:300]}") from None
    for alias, meant in parser.attribute_aliases.items():
        require(alias[0] != "!" or isinstance(meant, TypeAttribute), f"{alias} must be a type")
    for hint in parser.hints:
        hints.drop(hint)
    require_within_limits(module, verifies=True)
    return module


def show(module: ModuleOp) -> str:
    stream = io.StringIO()
    Printer(stream).print_op(module)
    return stream.getvalue() + "\n"
