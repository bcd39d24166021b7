"""The attributes that say which dimension of an op's tensors plays which part."""

from typing import Any, ClassVar, NamedTuple

from xdsl.dialects.utils import EnumAttribute
from xdsl.ir import Data, SpacedOpaqueSyntaxAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer
from xdsl.utils.str_enum import StrEnum

from tfopt.dialects.attributes import to_attribute

Ints = tuple[int, ...]


def parse_integers(parser: AttrParser) -> Ints:
    return tuple(parser.parse_comma_separated_list(parser.Delimiter.SQUARE, parser.parse_integer))


class DotDimensions(NamedTuple):
    lhs_batching_dimensions: Ints = ()
    rhs_batching_dimensions: Ints = ()
    lhs_contracting_dimensions: Ints = ()
    rhs_contracting_dimensions: Ints = ()

    def side(self, operand: int, rank: int) -> tuple[Ints, Ints, Ints]:
        """The batch, free and contracted dimensions of operand 0 or 1."""
        batch, contracted = self[operand], self[2 + operand]
        return batch, tuple(d for d in range(rank) if d not in batch + contracted), contracted


class GatherDimensions(NamedTuple):
    offset_dims: Ints = ()
    collapsed_slice_dims: Ints = ()
    operand_batching_dims: Ints = ()
    start_indices_batching_dims: Ints = ()
    start_index_map: Ints = ()
    index_vector_dim: int = 0


class ScatterDimensions(NamedTuple):
    """Field for field what `GatherDimensions` is, with the updates in the place of the result."""

    update_window_dims: Ints = ()
    inserted_window_dims: Ints = ()
    input_batching_dims: Ints = ()
    scatter_indices_batching_dims: Ints = ()
    scatter_dims_to_operand_dims: Ints = ()
    index_vector_dim: int = 0


class OutputOperandAlias(NamedTuple):
    """A result of a custom call that may overwrite an operand. Kept, but without effect."""

    output_tuple_indices: Ints = ()
    operand_index: int = 0
    operand_tuple_indices: Ints = ()


class _Record(Data[Any]):
    """`<field = [0, 1], other = 2>`: a named tuple, without its empty lists."""

    TUPLE: ClassVar[Any]
    KEEPS_EMPTY: ClassVar[bool] = False

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Any:
        def parse_field() -> tuple[str, Ints | int]:
            field = parser.parse_keyword_in(cls.TUPLE._fields)
            parser.parse_punctuation("=")
            is_list = cls.TUPLE._field_defaults[field] == ()
            return field, parse_integers(parser) if is_list else parser.parse_integer()

        fields = parser.parse_comma_separated_list(parser.Delimiter.ANGLE, parse_field)
        return cls.TUPLE(**dict(fields))

    def print_parameter(self, printer: Printer) -> None:
        fields = (
            f"{name} = {list(value) if isinstance(value, tuple) else value}"
            for name, value in self.data._asdict().items()
            if value != () or self.KEEPS_EMPTY
        )
        printer.print_string(f"<{', '.join(fields)}>")


@irdl_attr_definition
class DotDimensionsAttr(_Record):
    name = "stablehlo.dot"
    TUPLE = DotDimensions


@irdl_attr_definition
class GatherDimensionsAttr(_Record):
    name = "stablehlo.gather"
    TUPLE = GatherDimensions


@irdl_attr_definition
class ScatterDimensionsAttr(_Record):
    name = "stablehlo.scatter"
    TUPLE = ScatterDimensions


@irdl_attr_definition
class OutputOperandAliasAttr(_Record):
    name = "stablehlo.output_operand_alias"
    TUPLE = OutputOperandAlias
    KEEPS_EMPTY = True


class ConvolutionDimensions(NamedTuple):
    """For each tensor, the positions of its two named dimensions and then of the spatial ones."""

    lhs: Ints  # batch, feature, spatial...
    rhs: Ints  # output feature, input feature, spatial...
    result: Ints  # batch, feature, spatial...

    @staticmethod
    def features_last(rank: int) -> "ConvolutionDimensions":
        """For rank 4, [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]."""
        image = 0, rank - 1, *range(1, rank - 1)
        return ConvolutionDimensions(image, (rank - 1, rank - 2, *range(rank - 2)), image)

    def __str__(self) -> str:
        def show(positions: Ints, letters: str) -> str:
            labels = [*letters, *map(str, range(len(positions) - 2))]
            return f"[{', '.join(labels[positions.index(d)] for d in range(len(positions)))}]"

        return f"{show(self.lhs, 'bf')}x{show(self.rhs, 'oi')}->{show(self.result, 'bf')}"

    @staticmethod
    def parse(parser: AttrParser) -> "ConvolutionDimensions":
        def parse_layout(letters: str, then: str = "") -> Ints:
            found = parser.parse_comma_separated_list(
                parser.Delimiter.SQUARE,
                lambda: parser.parse_optional_identifier() or parser.parse_integer(),
            )
            labels = [*letters, *range(len(found) - 2)]
            if len(found) != len(labels) or set(found) != set(labels):
                parser.raise_error(f"expected each of {labels} once")
            if then:
                parser.parse_characters(then)
            return tuple(map(found.index, labels))

        return ConvolutionDimensions(
            parse_layout("bf", "x"), parse_layout("oi", "->"), parse_layout("bf")
        )


@irdl_attr_definition
class ConvolutionDimensionsAttr(Data[ConvolutionDimensions]):
    name = "stablehlo.conv"

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> ConvolutionDimensions:
        with parser.in_angle_brackets():
            return ConvolutionDimensions.parse(parser)

    def print_parameter(self, printer: Printer) -> None:
        printer.print_string(f"<{self.data}>")


class Precision(StrEnum):
    """Read and kept, but without effect: a CPU computes at full precision."""

    DEFAULT, HIGH, HIGHEST = "DEFAULT", "HIGH", "HIGHEST"


@irdl_attr_definition
class PrecisionAttr(EnumAttribute[Precision], SpacedOpaqueSyntaxAttribute):
    name = "stablehlo.precision"


to_attribute.register(DotDimensions, DotDimensionsAttr)
to_attribute.register(GatherDimensions, GatherDimensionsAttr)
to_attribute.register(ScatterDimensions, ScatterDimensionsAttr)
to_attribute.register(ConvolutionDimensions, ConvolutionDimensionsAttr)
to_attribute.register(Precision, PrecisionAttr)
