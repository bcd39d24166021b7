"""The C functions that users have registered, for compiled code and the interpreter to call."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfopt.errors import Error, require

ADDRESSES: dict[str, int] = {}
_owners: dict[str, str] = {}


def register(symbol: str, function: Any, owner: str) -> None:
    """A symbol has one address, which only its `owner` may change. ctypes unloads no library."""
    address = _address(function)
    is_free = ADDRESSES.get(symbol, address) == address or _owners[symbol] == owner
    require(is_free, f"{_owners.get(symbol)} has another C function called {symbol}")
    ADDRESSES[symbol], _owners[symbol] = address, owner


def call(symbol: str, arguments: Sequence[np.ndarray | np.generic]) -> None:
    """An array is passed as a pointer, and a NumPy scalar by value."""
    try:
        address = ADDRESSES.get(symbol) or _address(ctypes.CDLL(None)[symbol])
    except AttributeError:
        raise Error(f"nothing in this process defines {symbol}") from None
    values = [
        ctypes.c_void_p(x.ctypes.data)
        if isinstance(x, np.ndarray)
        else np.ctypeslib.as_ctypes_type(x.dtype.name)(x.item())
        for x in arguments
    ]
    ctypes.CFUNCTYPE(None, *map(type, values))(address)(*values)


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
