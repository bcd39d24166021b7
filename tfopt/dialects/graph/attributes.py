"""The graph dialect's own types and attributes."""

from xdsl.ir import Attribute, Data, ParametrizedAttribute, TypeAttribute
from xdsl.irdl import irdl_attr_definition
from xdsl.parser import AttrParser
from xdsl.printer import Printer

from tfopt.dialects.types import Text
from tfopt.runtime.signature import Shape


@irdl_attr_definition
class ControlType(ParametrizedAttribute, TypeAttribute):
    """A control dependency: an op that takes one runs after the op that gave it."""

    name = "graph.control"


CONTROL = ControlType()


@irdl_attr_definition
class RefType(ParametrizedAttribute, TypeAttribute):
    """The element type of a variable of TensorFlow 1, which its consumers may write to."""

    name = "graph.ref"
    element: Attribute


@irdl_attr_definition
class ProtoAttr(Text):
    """An attribute that only TensorFlow understands: its serialized AttrValue, in base64."""

    name = "graph.proto"


@irdl_attr_definition
class ShapeAttr(Data[Shape]):
    """`#graph.shape<-1, 3>`, or `#graph.shape<*>` for any rank. Rules get it as it is."""

    name = "graph.shape"
    IS_OPAQUE = True  # to `to_python`, since a shape of None would read as an absent attribute

    @classmethod
    def parse_parameter(cls, parser: AttrParser) -> Shape:
        with parser.in_angle_brackets():
            if parser.parse_optional_punctuation("*"):
                return None
            sizes = parser.parse_optional_undelimited_comma_separated_list(
                parser.parse_optional_integer, parser.parse_integer
            )
        return tuple(None if size < 0 else size for size in sizes or ())

    def print_parameter(self, printer: Printer) -> None:
        sizes = ["*"] if self.data is None else [str(-1 if n is None else n) for n in self.data]
        printer.print_string(f"<{', '.join(sizes)}>")


ANY_SHAPE = ShapeAttr(None)
