"""What reading and writing agree on: the names of files, and slices of tensors."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from tfopt.errors import Error, require

HEADER = b""  # the key of the index's first entry
VERSION = 1
_WHOLE = -1


def index_file(prefix: str) -> str:
    return f"{prefix}.index"


def data_file(prefix: str, shard: int, shards: int) -> str:
    return f"{prefix}.data-{shard:05}-of-{shards:05}"


def key_of(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def name_of(key: bytes) -> str:
    return key.decode(errors="surrogateescape")


class Slice(NamedTuple):
    """A box within a tensor of some shape. Each extent is a start and a length, or is whole."""

    shape: tuple[int, ...]
    extents: tuple[tuple[int, int], ...]

    @staticmethod
    def whole(shape: Sequence[int]) -> "Slice":
        return Slice(tuple(shape), ((0, _WHOLE),) * len(shape))

    @staticmethod
    def parse(text: str) -> "Slice":
        """From a saver's notation: "4 5 0,2:-" is the first two rows of a 4x5 matrix."""
        extent = r"(-|\d{1,18},\d{1,18})"
        if not re.fullmatch(rf"(\d{{1,18}} )+{extent}(:{extent})*", text, re.ASCII):
            raise Error(f"{text!r} is not a shape and a slice")
        *sizes, extents = text.split()
        pairs = (part.partition(",") for part in extents.split(":"))
        parsed = (
            (int(start), int(length)) if length else (0, _WHOLE) for start, _, length in pairs
        )
        return Slice(tuple(map(int, sizes)), tuple(parsed))._checked()

    @staticmethod
    def of(shape: Sequence[int], proto: Any) -> "Slice":
        extents = ((e.start, e.length if e.HasField("length") else _WHOLE) for e in proto.extent)
        return Slice(tuple(shape), tuple(extents))._checked()

    def add_to(self, entry: Any) -> None:
        extents = entry.slices.add().extent
        for start, length in self.extents:
            extents.add(start=start, length=None if length == _WHOLE else length)

    def _checked(self) -> "Slice":
        fits = len(self.extents) == len(self.shape) and all(
            0 <= span.start <= span.stop <= size
            for span, size in zip(self.spans, self.shape, strict=True)
        )
        require(fits, f"a slice does not lie within the shape {list(self.shape)}")
        return self

    @property
    def spans(self) -> list[range]:
        return [
            range(size) if length == _WHOLE else range(start, start + length)
            for (start, length), size in zip(self.extents, self.shape, strict=True)
        ]

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.spans))

    def overlap(self, other: "Slice") -> "Slice":
        pairs = zip(self.spans, other.spans, strict=True)
        spans = (range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs)
        return Slice(self.shape, tuple((span.start, len(span)) for span in spans))

    def index_in(self, outer: "Slice") -> tuple[Any, ...]:
        """Where this lies in an array that holds just `outer`."""
        pairs = zip(self.spans, outer.spans, strict=True)
        return (*(slice(a.start - b.start, a.stop - b.start) for a, b in pairs), ...)

    def key(self, name: str) -> bytes:
        """The key of this slice's entry, in a code that sorts as its parts do."""
        escaped = re.sub(rb"[\0\xff]", lambda m: m[0] + bytes([m[0][0] ^ 0xFF]), key_of(name))
        rank = bytes([1, len(self.shape)]) if self.shape else b"\0"
        numbers = (_ordered(number) for extent in self.extents for number in extent)
        return b"".join([b"\0", escaped, b"\0\1", rank, *numbers])


def _ordered(number: int) -> bytes:
    """Two's complement, with one leading bit flipped for each byte."""
    size = (~number if number < 0 else number).bit_length() // 7 + 1
    return (number % 256**size ^ (2**size - 1) << 7 * size).to_bytes(size, "big")


def summed_lengths(lengths: Sequence[int]) -> bytes:
    """The lengths of a tensor's strings, as its checksum sees them."""
    return b"".join(n.to_bytes(4 if n < 2**32 else 8, "little") for n in lengths)
