"""A linker for one x86-64 ELF object.

LLVM has one too, but its library takes more memory than most models, and a program that comes from
the cache needs nothing else of it.
"""

import ctypes
import mmap
import struct
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfopt.errors import Error

_MAGIC = b"\x7fELF\x02\x01"  # 64 bits, little-endian
_X86_64 = 62
_SYMBOLS, _RELOCATIONS, _ZEROS, _UNWINDING = 2, 4, 8, 0x70000001  # types of section
_WRITABLE, _LOADED = 1, 2  # flags of a section
_ABSOLUTE, _RELATIVE, _CALL, _THROUGH_TABLE = 1, 2, 4, (9, 41, 42)  # types of relocation
# Another library may be out of a 32-bit offset's reach, so each symbol gets a jump to the address
# that follows it. That address is also the symbol's entry in the global offset table.
_STUB = struct.Struct("<8sQ")
_JUMP = b"\xff\x25\x02\x00\x00\x00\xcc\xcc"

_process = ctypes.CDLL(None)


class _Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def can_link(object_code: bytes) -> bool:
    return object_code.startswith(_MAGIC) and object_code[18] == _X86_64


class Library:
    """Index it by a symbol's name for its address. The code is unloaded with it."""

    def __init__(self, object_code: bytes, imports: Mapping[str, int]) -> None:
        self._code, self._imports = object_code, imports
        start, count = struct.unpack_from("<40xQ12xH", object_code)
        headers = struct.iter_unpack("<IIQQQQIIQQ", object_code[start : start + 64 * count])
        self._sections = [_Section(*header) for header in headers]
        (table,) = (section for section in self._sections if section.type == _SYMBOLS)
        self._symbols = [
            (self._text(table.link, name), section, offset)
            for name, section, offset in self._rows(table, "<I2xHQ8x")
        ]

        self._offsets: dict[int, int] = {}  # of sections, after the stubs
        fixed_end = self._place(_STUB.size * len(self._symbols), writable=False)
        self._memory = mmap.mmap(-1, self._place(fixed_end, writable=True), mmap.MAP_PRIVATE)
        self._base = ctypes.addressof(ctypes.c_char.from_buffer(self._memory))
        for number, offset in self._offsets.items():
            if (section := self._sections[number]).type != _ZEROS:
                self._memory[offset : offset + section.size] = self._contents(section)
        for section in self._sections:
            if section.type == _RELOCATIONS and section.info in self._offsets:
                self._relocate(section)
        span = ctypes.c_void_p(self._base), ctypes.c_size_t(fixed_end)
        if _process.mprotect(*span, mmap.PROT_READ | mmap.PROT_EXEC):
            raise Error("cannot link the code: the system refuses to make it executable")

    def __getitem__(self, name: str) -> int:
        return self._address([symbol[0] for symbol in self._symbols].index(name))

    def _contents(self, section: _Section) -> bytes:
        return self._code[section.offset : section.offset + section.size]

    def _rows(self, section: _Section, layout: str) -> Iterator[tuple[int, ...]]:
        return struct.iter_unpack(layout, self._contents(section))

    def _text(self, section: int, offset: int) -> str:
        start = self._sections[section].offset + offset
        return self._code[start : self._code.index(0, start)].decode()

    def _place(self, end: int, writable: bool) -> int:
        """Lay out the writable sections, or the others, from `end` to the end of a page."""
        for number, section in enumerate(self._sections):
            is_needed = section.flags & _LOADED and section.type != _UNWINDING
            if is_needed and bool(section.flags & _WRITABLE) == writable:
                self._offsets[number] = end + -end % max(section.alignment, 1)
                end = self._offsets[number] + section.size
        return end + -end % mmap.PAGESIZE

    def _address(self, symbol: int) -> int:
        name, section, offset = self._symbols[symbol]
        if section:
            return self._base + self._offsets[section] + offset
        if name in self._imports:
            return self._imports[name]
        try:
            return ctypes.cast(_process[name], ctypes.c_void_p).value or 0
        except AttributeError:
            raise Error(f"cannot link the code: nothing defines {name}") from None

    def _relocate(self, section: _Section) -> None:
        for offset, type, symbol, addend in self._rows(section, "<QIIq"):
            at, target = self._offsets[section.info] + offset, self._address(symbol)
            if type == _ABSOLUTE:
                struct.pack_into("<Q", self._memory, at, target + addend)
                continue
            is_imported = not self._symbols[symbol][1]
            if type in _THROUGH_TABLE or (type == _CALL and is_imported):
                _STUB.pack_into(self._memory, stub := symbol * _STUB.size, _JUMP, target)
                target = self._base + stub + len(_JUMP) * (type != _CALL)
            elif type not in (_RELATIVE, _CALL) or is_imported:
                raise Error(f"cannot link the code: it has a relocation of type {type}")
            struct.pack_into("<i", self._memory, at, target + addend - (self._base + at))
