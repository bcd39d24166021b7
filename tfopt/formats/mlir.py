"""MLIR text, for every stage and for the StableHLO that JAX writes."""

import bisect
import io
import re
from typing import Any

from xdsl.context import Context
from xdsl.dialects.builtin import (
    DenseIntOrFPElementsAttr,
    FileLineColLoc,
    IntAttr,
    ModuleOp,
    StringAttr,
    UnknownLoc,
    VectorType,
)
from xdsl.ir import Operation
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.utils.exceptions import DiagnosticException, ParseError
from xdsl.utils.mlir_lexer import MLIRTokenKind

from tfopt import dialects
from tfopt.dialects.elements import Elements, parse_dense
from tfopt.dialects.module import verify
from tfopt.errors import Error, require

_OP_NAME = re.compile(
    r'^[ \t]*(?:%[^=\n]{1,200}=[ \t]*)?"?(\w+\.[\w.]+)(?![\w."]*[ \t]*=)', re.MULTILINE
)
# What xDSL's parsers raise for malformed text, when it is not a ParseError.
_MALFORMED = (
    Error,
    DiagnosticException,
    ValueError,
    TypeError,
    LookupError,
    AssertionError,
    ArithmeticError,
    RecursionError,
    NotImplementedError,
)


class _Parser(Parser):
    """xDSL's parser, with our tensor literals, UTF-8 strings, and a line number on every op."""

    def __init__(self, context: Context, text: str, name: str) -> None:
        super().__init__(context, text, name)
        self._name = StringAttr(name)
        self._line_ends = [match.start() for match in re.finditer("\n", text)]

    def line_of(self, position: int) -> int:
        return bisect.bisect_left(self._line_ends, position) + 1

    def parse_operation(self) -> Operation:
        line = self.line_of(self.pos)
        op = super().parse_operation()
        if isinstance(op.location, UnknownLoc):
            op.location = FileLineColLoc(self._name, IntAttr(line), IntAttr(0))
        return op

    def _parse_builtin_dense_attr(self) -> Any:
        type, array = parse_dense(self)
        if isinstance(type, VectorType):  # the LLVM dialect's constants are xDSL's own
            return DenseIntOrFPElementsAttr.from_list(type, array.ravel().tolist())
        return Elements.of(array)

    def parse_optional_str_literal(self) -> str | None:
        if self._current_token.kind is MLIRTokenKind.BYTES_LIT:  # any string that is not ASCII
            return self.parse_bytes_literal().decode()
        return super().parse_optional_str_literal()


def parse(text: str, name: str = "<text>") -> ModuleOp:
    """A verified module."""
    context, parser = dialects.context(), None
    try:
        parser = _Parser(context, text, name)
        module = parser.parse_module()
    except (ParseError, *_MALFORMED) as error:
        missing = sorted(
            op for op in set(_OP_NAME.findall(text)) if not context.get_optional_op(op)
        )
        require(not missing, f"these ops are not supported: {', '.join(missing)}")
        if isinstance(error, ParseError):
            position, cause = error.span.start, error.msg
        else:
            position, cause = parser.pos if parser else 0, str(error) or "malformed syntax"
        line = text.count("\n", 0, position) + 1
        raise Error(f"line {line}: {' '.join(cause.split())[:300]}") from None
    verify(module)
    return module


def show(module: ModuleOp) -> str:
    stream = io.StringIO()
    Printer(stream).print_op(module)
    return stream.getvalue() + "\n"
