"""Running totals in linear work."""

from collections.abc import Sequence

from tfopt.semantics import lax
from tfopt.semantics.builders import Function, Tensor

BLOCK = 32  # the most steps that one loop takes


def scan(merge: Function, tensors: Sequence[Tensor]) -> list[Tensor]:
    """Row `i` becomes the merge of rows 0 to `i`.

    `merge` is a reduction's region. It must be associative, but need not commute or have an
    identity. Blocks of rows are scanned side by side, and then follow the scan of their totals.
    """
    length, *rest = tensors[0].shape
    if length <= BLOCK:
        return _scan_in_turn(merge, tensors)
    count = -(-length // BLOCK)
    size = -(-length // count)
    swap = [1, 0, *range(2, len(rest) + 2)]

    def lengthened(x: Tensor, before: int, after: int) -> Tensor:
        return lax.pad(x, x.scalar(0), [(before, after), *[(0, 0)] * len(rest)])

    whole = [lengthened(x, 0, count * size - length) for x in tensors]
    blocks = [lax.transpose(lax.reshape(x, [count, size, *rest]), swap) for x in whole]
    blocks = _scan_in_turn(merge, blocks)
    totals = scan(merge, [x[-1, :-1] for x in blocks])
    merged = lax.merge_each(merge, *(lengthened(x, 1, 0) for x in totals), *blocks)
    is_first = lax.iota(tensors[0].builder, blocks[0].shape, 1).eq(0)
    rows = [lax.select(is_first, *pair) for pair in zip(blocks, merged, strict=True)]
    return [lax.reshape(lax.transpose(x, swap), whole[0].shape)[:length] for x in rows]


def _scan_in_turn(merge: Function, tensors: Sequence[Tensor]) -> list[Tensor]:
    length, *rest = tensors[0].shape
    corner = [0] * len(rest)

    def step(i: Tensor, *state: Tensor) -> list[Tensor]:
        totals, rows = state[: len(tensors)], state[len(tensors) :]
        starts = [i + 1, *corner]
        totals = lax.merge_each(
            merge, *totals, *(lax.dynamic_slice(x, starts, [1, *rest]) for x in rows)
        )
        pairs = zip(rows, totals, strict=True)
        return [*totals, *(lax.dynamic_update_slice(x, total, starts) for x, total in pairs)]

    if length < 2:
        return list(tensors)
    state = [*(x[:1] for x in tensors), *tensors]
    return lax.fori_loop(tensors[0].builder, length - 1, step, state)[len(tensors) :]
