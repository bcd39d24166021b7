"""Keeping Python's cyclic garbage collector out of imports and compilation."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def paused() -> Iterator[None]:
    """Put off collection until the block ends. It can also decorate a function.

    Classes and IR are many small objects that live on, and the collector would walk them again and
    again to free next to nothing. If it is off already, it stays off.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
