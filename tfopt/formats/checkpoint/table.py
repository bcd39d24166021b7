"""LevelDB's sorted table: blocks of keys and values, a block that lists those, and a footer."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import google_crc32c

from tfopt.errors import require

_MAGIC = (0xDB4775248B80FB57).to_bytes(8, "little")
_HANDLES_SIZE = 40  # of the footer, before the magic number
_PLAIN, _SNAPPY = 0, 1
_RESTART_INTERVAL = 16  # a key that is spelt in full, where a binary search can land


def checksum(*parts: Any) -> int:
    """The CRC-32C of bytes or byte arrays, scrambled so that it can itself be checksummed."""
    crc = 0
    for part in parts:
        crc = google_crc32c.extend(crc, part)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32


def varint(number: int) -> bytes:
    *low, high = (number >> shift & 0x7F for shift in range(0, number.bit_length() or 1, 7))
    return bytes([*(digit | 0x80 for digit in low), high])


def fixed(number: int) -> bytes:
    return number.to_bytes(4, "little")


class Cursor:
    """Takes bytes apart from the front."""

    def __init__(self, data: bytes, at: int = 0) -> None:
        self._data, self.at = data, at

    def __bool__(self) -> bool:
        return self.at < len(self._data)

    def take(self, size: int) -> bytes:
        self.at += size
        require(self.at <= len(self._data), "it is truncated or damaged")
        return self._data[self.at - size : self.at]

    def fixed(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")

    def varint(self) -> int:
        number = shift = 0
        while (digit := self.fixed(1)) >= 0x80:
            number, shift = number | (digit & 0x7F) << shift, shift + 7
            require(shift < 64, "it is damaged")
        return number | digit << shift


def parse(data: bytes) -> dict[bytes, bytes]:
    is_table = len(data) >= _HANDLES_SIZE + len(_MAGIC) and data.endswith(_MAGIC)
    require(is_table, "this is not a checkpoint's index, or it is truncated")
    footer = Cursor(data[-_HANDLES_SIZE - len(_MAGIC) : -len(_MAGIC)])
    _, index = _block_at(footer, data), _block_at(footer, data)  # the first is for filters
    require(not any(footer.take(_HANDLES_SIZE - footer.at)), "it is damaged")
    blocks = (_block_at(Cursor(handle), data) for _, handle in _items(index))
    return {key: value for block in blocks for key, value in _items(block)}


def _block_at(handle: Cursor, data: bytes) -> bytes:
    cursor = Cursor(data, at=handle.varint())
    block, compression = cursor.take(handle.varint()), cursor.take(1)
    require(cursor.fixed() == checksum(block, compression), "it is damaged: a checksum is wrong")
    require(compression[0] in (_PLAIN, _SNAPPY), "it is compressed in an unknown way")
    return _unsnap(block) if compression[0] == _SNAPPY else block


def _items(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    restarts = int.from_bytes(block[-4:], "little")
    cursor, key = Cursor(block[: -4 * (restarts + 1)]), b""
    while cursor:
        shared, own, size = cursor.varint(), cursor.varint(), cursor.varint()
        key = key[:shared] + cursor.take(own)
        yield key, cursor.take(size)


def _unsnap(block: bytes) -> bytes:
    """Undo Snappy, with which early versions of TensorFlow compressed an index."""
    cursor, plain = Cursor(block), bytearray()
    total = cursor.varint()
    while cursor:
        size, kind = divmod(cursor.fixed(1), 4)
        if kind == 0:
            plain += cursor.take(1 + (size if size < 60 else cursor.fixed(size - 59)))
            continue
        if kind == 1:
            size, distance = 4 + size % 8, size // 8 << 8 | cursor.fixed(1)
        else:
            size, distance = 1 + size, cursor.fixed(2 if kind == 2 else 4)
        require(0 < distance <= len(plain), "it is damaged")
        start = len(plain) - distance
        plain += (plain[start : start + size] * size)[:size]  # a copy may overlap itself
    require(len(plain) == total, "it is damaged")
    return bytes(plain)


def serialize(items: Mapping[bytes, bytes]) -> bytes:
    file = bytearray()

    def add_block(pairs: Iterable[tuple[bytes, bytes]]) -> bytes:
        block = _block_of(pairs)
        handle = varint(len(file)) + varint(len(block))
        file.extend(block + bytes([_PLAIN]) + fixed(checksum(block, bytes([_PLAIN]))))
        return handle

    data = add_block(sorted(items.items()))
    handles = add_block([]) + add_block([(max(items), data)])
    return bytes(file) + handles.ljust(_HANDLES_SIZE, b"\0") + _MAGIC


def _block_of(pairs: Iterable[tuple[bytes, bytes]]) -> bytes:
    block, restarts, last = bytearray(), [0], b""
    for position, (key, value) in enumerate(pairs):
        if position and position % _RESTART_INTERVAL == 0:
            restarts, last = [*restarts, len(block)], b""
        shared, last = len(os.path.commonprefix([last, key])), key  # noqa: RUF071
        block += b"".join(map(varint, (shared, len(key) - shared, len(value))))
        block += key[shared:] + value
    return bytes(block) + b"".join(map(fixed, (*restarts, len(restarts))))
