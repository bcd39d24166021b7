"""The ops on strings with which savers name their files."""

from collections.abc import Sequence

from tfopt.dialects.graph import shapes
from tfopt.dialects.graph.base import HOST, define
from tfopt.dialects.graph.row import Operand
from tfopt.runtime.signature import Shape


def _join(parts: Sequence[Operand]) -> Shape:
    """A scalar is joined to every element of the others."""
    arrays = [part for part in parts if part.shape != ()]
    return shapes.all_same(arrays) if arrays else ()


def _scalars(*operands: Operand) -> Shape:
    return shapes.all_same([Operand(()), *operands])


define("StringJoin", "parts: const N*string -> string", _join, HOST, separator="")
define(
    "ShardedFilename",
    "base: const string, shard: const int32, count: const int32 -> filename: string",
    _scalars,
    HOST,
)
define("StaticRegexFullMatch", "x: const string -> bool", shapes.unchanged, HOST, pattern=str)
