"""Fourier transforms."""

from collections.abc import Sequence
from typing import Any

from xdsl.dialects.builtin import I64, DenseArrayBase
from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition, irdl_op_definition, prop_def
from xdsl.parser import Parser, UnresolvedOperand
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.attributes import to_attribute
from tfopt.dialects.hlo.base import HloOp, parse_setting, show_value
from tfopt.dialects.hlo.elementwise import Complex
from tfopt.dialects.syntax import parse_operands
from tfopt.dialects.types import Spec, part_dtype, require_kind
from tfopt.errors import require


class FftType(StrEnum):
    FFT, IFFT, RFFT, IRFFT = "FFT", "IFFT", "RFFT", "IRFFT"


@irdl_attr_definition
class FftTypeAttr(EnumAttribute[FftType], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.fft_type"


to_attribute.register(FftType, FftTypeAttr)


@irdl_op_definition
class Fft(HloOp):
    """Over the last dimensions. A real signal's spectrum is cut to half of the very last."""

    name = "stablehlo.fft"
    fft_type = prop_def(FftTypeAttr)
    fft_length = prop_def(DenseArrayBase[I64])

    @classmethod
    def rule(cls, x: Spec, *, fft_type: FftType, fft_length: Sequence[int]) -> Spec:
        count = len(fft_length)
        require(1 <= count <= 3, f"transforms 1 to 3 dimensions, not {count}")
        require(min(fft_length) >= 0, f"{list(fft_length)} is not a shape")
        require_kind(x.dtype, "f" if fft_type == FftType.RFFT else "c")
        real = part_dtype(x.dtype)
        complex = Complex.result_dtype(real)
        whole = (*x.shape[:-count], *fft_length)
        half = (*whole[:-1], whole[-1] and whole[-1] // 2 + 1)
        taken, given = {
            FftType.RFFT: (whole, Spec(complex, half)),
            FftType.IRFFT: (half, Spec(real, whole)),
        }.get(fft_type, (whole, x))
        require(x.shape == taken, f"{fft_type} of length {list(fft_length)} cannot take {x}")
        return given

    def print_head(self, printer: Printer) -> Sequence[str]:
        super().print_head(printer)
        length = show_value(self.fft_length)
        printer.print_string(f", type = {self.fft_type.data}, length = {length}")
        return list(self.properties)

    @classmethod
    def parse_head(cls, parser: Parser) -> tuple[list[UnresolvedOperand], dict[str, Any]]:
        operands = parse_operands(parser)
        parser.parse_keyword("type")
        parser.parse_punctuation("=")
        type = parser.parse_str_enum(FftType)
        parser.parse_punctuation(",")
        return operands, {"fft_type": type, "fft_length": parse_setting(parser, "length")}
