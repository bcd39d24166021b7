"""Tensor literals: MLIR's `dense<...>`, held so that NumPy can read them without a copy.

xDSL's own attribute expands splats, reads hex floats as integers and loses the sign of zero.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from xdsl.dialects.builtin import BytesAttr
from xdsl.ir import Attribute, BuiltinAttribute, ParametrizedAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from tfopt.dialects.types import Spec, kind
from tfopt.errors import Error, require

_LONGEST_LIST = 100  # more elements than this print as one hex string


@irdl_attr_definition
class Elements(ParametrizedAttribute, BuiltinAttribute):
    """A constant tensor. `raw` has a single element when all are the same."""

    name = "dense"
    type: Attribute
    raw: BytesAttr

    @staticmethod
    def of(array: np.ndarray) -> "Elements":
        stored = array.flat[:1] if _is_splat(array) else array
        return Elements(Spec(array.dtype, array.shape).type, BytesAttr(_bytes_of(stored)))

    @property
    def is_splat(self) -> bool:
        return len(self.raw.data) == Spec.of(self.type).dtype.itemsize

    @property
    def array(self) -> np.ndarray:
        """A read-only view."""
        dtype, shape = Spec.of(self.type)
        flat = np.frombuffer(self.raw.data, dtype)
        return np.broadcast_to(flat[0], shape) if flat.size == 1 else flat.reshape(shape)

    def print_builtin(self, printer: Printer) -> None:
        array = self.array
        if self.is_splat:
            text = show_number(array.flat[0])
        elif array.size > _LONGEST_LIST:
            text = f'"0x{self.raw.data.hex().upper()}"'
        else:
            text = _show_list(array) if array.size else ""
        printer.print_string(f"dense<{text}> : {self.type}")


def parse_dense(parser: AttrParser) -> tuple[Attribute, np.ndarray]:
    """The `<...> : type` that follows the keyword `dense`."""
    start = parser.pos
    if (literal := _parse_optional_hex(parser)) is None:
        with parser.in_angle_brackets():
            literal = parser.parse_optional_str_literal() or parse_literal(parser)
    parser.parse_punctuation(":")
    type = parser.parse_type()
    try:
        return type, _to_array(literal, Spec.of(type))
    except (Error, ValueError) as error:
        parser.raise_error(f"bad literal for {type}: {error}", start)


def _parse_optional_hex(parser: AttrParser) -> str | None:
    """The digits of `<"0x...">`, taken from under the lexer, which would copy them many times."""
    text, start = parser.lexer.input.content, parser.pos + len('<"0x')
    if not text.startswith('<"0x', parser.pos) or (end := text.find('"', start)) < 0:
        return None
    parser._resume_from(end + 1)
    parser.parse_punctuation(">")
    return text[start:end]


def _bytes_of(array: np.ndarray) -> bytes:
    """Weights go from op to op as views of a literal's bytes, and are then not copied again."""
    owner = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, bytes) and array.flags.c_contiguous and array.nbytes == len(owner):
        return owner
    return array.tobytes()


def _is_splat(array: np.ndarray) -> bool:
    """Whether all elements have the same bits."""
    if array.size < 2 or not any(array.strides):
        return array.size > 0
    first = array.flat[:1].tobytes()
    return first == array.flat[-1:].tobytes() and array.tobytes() == first * array.size


def _show_list(array: np.ndarray) -> str:
    return f"[{', '.join(map(_show_list, array))}]" if array.ndim else show_number(array)


def show_number(number: Any) -> str:
    """The shortest text that reads back to the same bits."""
    match kind(number.dtype):
        case "b":
            return "true" if number else "false"
        case "c":
            return f"({show_number(number.real)},{show_number(number.imag)})"
        case "f":
            digits, e, exponent = str(number).partition("e")
            text = f"{digits}{'' if '.' in digits else '.0'}{e}{exponent}"
            if np.isfinite(number) and number.dtype.type(float(text)) == number:
                return text
            return f"0x{number.tobytes()[::-1].hex().upper()}"
    return str(number)


@dataclass(frozen=True)
class _Bits:
    """A hexadecimal literal, which gives a float's bits and not its value."""

    pattern: int


def parse_literal(parser: AttrParser) -> Any:
    """A number, a complex pair or nested lists of them, to be typed later. None if absent."""
    for brackets, collect in ((parser.Delimiter.SQUARE, list), (parser.Delimiter.PAREN, tuple)):
        items = parser.parse_optional_comma_separated_list(brackets, lambda: parse_literal(parser))
        if items is not None:
            return collect(items)
    if parser.lexer.input.content.startswith("0x", parser.pos):
        return _Bits(parser.parse_integer())
    return parser.parse_optional_number(allow_boolean=True)


def to_number(literal: Any, dtype: np.dtype) -> Any:
    """What `parse_literal` read, as a NumPy scalar."""
    family, bits = kind(dtype), 8 * dtype.itemsize
    match literal:
        case tuple([real, imag]) if family == "c":
            parts = [to_number(part, np.dtype(f"float{bits // 2}")) for part in (real, imag)]
            return np.array(parts).view(dtype)[0]
        case _Bits(pattern) if family in "iuf" and pattern < 2**bits:
            return np.frombuffer(pattern.to_bytes(dtype.itemsize, "little"), dtype)[0]
        case int() | float() if family == "f" and abs(literal) < 2**1024:
            with np.errstate(over="ignore"):
                return dtype.type(float(literal))
        case int() if family == "b" and literal in (0, 1):
            return np.bool_(literal)
        case int() if family in "iu" and -(2 ** (bits - 1)) * (family == "i") <= literal < 2**bits:
            return to_number(_Bits(literal % 2**bits), dtype)
    raise Error(f"{literal} is not a value of type {dtype}")


def _to_array(literal: Any, spec: Spec) -> np.ndarray:
    def convert(item: Any) -> Any:
        return list(map(convert, item)) if isinstance(item, list) else to_number(item, spec.dtype)

    if isinstance(literal, str):
        flat = _from_hex(literal, spec)
    elif isinstance(literal, list):
        flat = np.array(convert(literal), spec.dtype)
        require(flat.shape == spec.shape or flat.size == spec.size == 0, "it has another shape")
    else:
        flat = np.array([] if literal is None else convert(literal), spec.dtype)
    require(flat.size in (1, spec.size), f"it has {flat.size} elements")
    return np.broadcast_to(flat.flat[0], spec.shape) if flat.size == 1 else flat.reshape(spec.shape)


def _from_hex(text: str, spec: Spec) -> np.ndarray:
    raw = np.frombuffer(bytes.fromhex(text.removeprefix("0x")), np.uint8)
    if kind(spec.dtype) != "b":
        return raw.view(spec.dtype)
    if raw.size == -(-spec.size // 8) != spec.size:  # older MLIR packs eight to a byte
        return np.unpackbits(raw, count=spec.size, bitorder="little") != 0
    return raw != 0
