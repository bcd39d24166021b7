"""Tensors of strings, which are arrays of `bytes` objects. Compiled code never sees one."""

import math

import numpy as np
from xdsl.ir import Data
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from tfopt.dialects.types import STRING


@irdl_attr_definition
class Strings(Data[tuple[tuple[int, ...], tuple[bytes, ...]]]):
    """`#graph.strings<[2], ["a", "b"]>`: a shape, and the elements in row-major order."""

    name = "graph.strings"

    @staticmethod
    def of(array: np.ndarray) -> "Strings":
        return Strings((array.shape, tuple(array.flat)))

    @property
    def array(self) -> np.ndarray:
        shape, items = self.data
        return np.array(items, STRING).reshape(shape)

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> tuple[tuple[int, ...], tuple[bytes, ...]]:
        def parse_item() -> bytes:
            return parser.parse_optional_bytes_literal() or parser.parse_str_literal().encode()

        square = parser.Delimiter.SQUARE
        with parser.in_angle_brackets():
            shape = parser.parse_comma_separated_list(square, parser.parse_integer)
            parser.parse_punctuation(",")
            items = parser.parse_comma_separated_list(square, parse_item)
        if min(shape, default=0) < 0 or math.prod(shape) != len(items):
            parser.raise_error(f"{len(items)} strings do not fill a shape of {shape}")
        return tuple(shape), tuple(items)

    def print_parameter(self, printer: Printer) -> None:
        shape, items = self.data
        printer.print_string(f"<{list(shape)}, [")
        printer.print_list(items, printer.print_bytes_literal)
        printer.print_string("]>")
