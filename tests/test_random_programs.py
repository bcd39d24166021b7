"""Seeded random HLO programs, compiled against interpreted.

They are built to trouble fusion and in-place work: values are reused, overwritten, captured by
loops and swapped between trips. Integers make every comparison exact.
"""

import math
import random

import numpy as np
import pytest
from support import assert_agrees, assert_identical, random_array, traced

from tfopt.dialects import hlo
from tfopt.semantics import lax

SHAPES = [(), (1,), (6,), (36,), (6, 6), (4, 9), (2, 3, 6), (3, 40)]


class Writer:
    """Each public method makes new tensors from those in scope."""

    def __init__(self, generator, scope, depth=0):
        self._random, self._scope, self._depth = generator, list(scope), depth
        self._builder = scope[0].builder

    def _write(self, count):
        steps = [getattr(self, name) for name in vars(Writer) if not name.startswith("_")]
        for _ in range(count):
            self._scope += self._random.choice([*steps, *[self.arithmetic] * 4, self.update])()
        return self

    def _pick(self, fits=lambda x: True):
        found = [x for x in self._scope if fits(x)]
        if not found:
            return None
        return self._random.choice(found[-3:] if self._random.random() < 0.6 else found)

    def _ranked(self):
        return self._pick(lambda x: x.rank)

    def _shaped(self, shape):
        size = math.prod(shape)
        if (x := self._pick(lambda x: x.spec.size == size)) is not None:
            return lax.reshape(x, shape)
        flat = lax.reshape(x := self._pick(), [x.spec.size])
        tiled = flat.broadcast_to([-(-size // x.spec.size), x.spec.size])
        return lax.reshape(lax.reshape(tiled, [tiled.spec.size])[:size], shape)

    def _sizes(self, x):
        return [self._random.choice([1, n, self._random.randint(1, n)]) for n in x.shape]

    def _region(self, like, arguments=()):
        inner = Writer(self._random, [*self._scope, *arguments], self._depth + 1)
        inner._write(self._random.randint(0, 5))
        return [inner._shaped(x.shape) for x in like]

    def arithmetic(self):
        x = self._pick()
        op = self._random.choice([hlo.Add, hlo.Subtract, hlo.Multiply, hlo.Xor, hlo.Maximum])
        return [x.apply(op, self._shaped(x.shape))]

    def counting(self):
        x = self._ranked()
        return [lax.iota(self._builder, x.shape, self._random.randrange(x.rank)) + 1]

    def filled(self):
        return [lax.full(self._builder, self._pick().shape, 3, np.int32)]

    def view(self):
        x = self._ranked()
        order, axis = self._random.sample(range(x.rank), x.rank), self._random.randrange(x.rank)
        views = [
            lambda: lax.transpose(x, order),
            lambda: lax.reverse(x, [axis]),
            lambda: lax.crop(x, self._sizes(x)),
            lambda: x[..., x.shape[-1] // 3 :: 2],
            lambda: self._shaped(self._random.choice(SHAPES)),
        ]
        return [self._random.choice(views)()]

    def placed(self):
        x = self._pick(lambda x: x.rank and x.spec.size < 100)
        if self._random.random() < 0.5:
            return [lax.concatenate([x, self._shaped(x.shape)], self._random.randrange(x.rank))]
        return [lax.pad(x, self._shaped(()), [(self._random.randint(-1, 1), 1) for _ in x.shape])]

    def joined(self):
        parts = [lax.reshape(x, [x.spec.size]) for x in (self._pick(), self._pick())]
        return [lax.concatenate(parts, 0)] if sum(x.spec.size for x in parts) < 200 else []

    def cut(self):
        flat = lax.reshape(x := self._pick(), [x.spec.size])
        rows = (x.spec.size - 1) // 6
        return [lax.reshape(flat[1 : 1 + 6 * rows], [rows, 6])] if rows else []

    def reduced(self):
        x = self._ranked()
        axis = self._random.randrange(x.rank)
        total = lax.reduce(self._random.choice([hlo.Add, hlo.Maximum]), x, [axis])
        return [total, x - total.broadcast_to(x.shape, [d for d in range(x.rank) if d != axis])]

    def argmax(self):
        def better(a, i, b, j):
            keeps = (a > b) | (a.eq(b) & (i < j))
            return [lax.select(keeps, a, b), lax.select(keeps, i, j)]

        x = self._ranked()
        operands = x, self._shaped(x.shape), x.scalar(-(2**31)), x.scalar(2**31 - 1)
        axes = [self._random.randrange(x.rank)]
        return self._builder.apply_all(hlo.Reduce, *operands, dimensions=axes, regions=[better])

    def product(self):
        x = self._ranked()
        return [lax.dot(x, self._shaped([x.shape[-1], self._random.choice([1, 6])]), x.rank - 1, 0)]

    def window(self):
        x = self._ranked()
        return [lax.dynamic_slice(x, [self._shaped(()) for _ in x.shape], self._sizes(x))]

    def update(self):
        x = self._ranked()
        starts = [self._shaped(()) for _ in x.shape]
        return [lax.dynamic_update_slice(x, self._shaped(self._sizes(x)), starts)]

    def gathered(self):
        x = self._ranked()
        numbers = hlo.GatherDimensions(tuple(range(1, x.rank + 1)), (), (), (), (0,), 1)
        indices, sizes = self._shaped([3]) % 7, self._sizes(x)
        return [x.apply(hlo.Gather, indices, dimension_numbers=numbers, slice_sizes=sizes)]

    def scattered(self):
        x = self._ranked()
        numbers = hlo.ScatterDimensions(tuple(range(1, x.rank + 1)), (), (), (), (0,), 1)
        operands = self._shaped([3]) % 7, self._shaped([3, *self._sizes(x)])
        add = lax.applying(hlo.Add)
        return [x.apply(hlo.Scatter, *operands, scatter_dimension_numbers=numbers, regions=[add])]

    def ordered(self):
        x = self._ranked()
        operands, axis = (x, self._shaped(x.shape)), self._random.randrange(x.rank)
        by_first = [lambda a, b, *_: [a < b]]
        return self._builder.apply_all(hlo.Sort, *operands, dimension=axis, regions=by_first)

    def repeated(self):
        if self._depth > 1:
            return []
        state = [self._pick() for _ in range(self._random.randint(1, 3))]
        trips = self._random.choice([0, 2, 3])
        return lax.fori_loop(self._builder, trips, lambda *now: self._region(state, now), state)

    def chosen(self):
        if self._depth > 1:
            return []
        like, index = [self._pick() for _ in range(self._random.randint(1, 2))], self._shaped(())
        selector, count = self._random.choice([(index > 0, 2), (index % 4, 3)])
        return self._builder.branch(selector, [lambda: self._region(like)] * count)


def check(seed, **options):
    def program(*inputs):
        writer = Writer(generator, inputs)._write(14)
        return [*writer._scope[-3:], *(writer._pick() for _ in range(3))]

    generator = random.Random(seed)
    shapes = [(6, 6), *generator.sample(SHAPES, 2)]
    inputs = [random_array(shape, "int32", [seed, n]) for n, shape in enumerate(shapes)]
    originals = [array.copy() for array in inputs]
    assert_agrees(traced(program, *inputs), *inputs, compare=assert_identical, **options)
    assert_identical(inputs, originals)


@pytest.mark.parametrize("seed", range(24))
def test_a_random_program_agrees_with_the_interpreter(seed):
    check(seed, options={"disable_meta_optimizer": seed % 2 == 1})
