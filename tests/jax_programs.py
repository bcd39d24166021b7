"""Whole JAX programs, which test_jax.py runs under both tfopt and XLA.

A program's arguments are its parameters' defaults.
"""

import functools
import inspect
import itertools
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn, random
from jax.experimental.ode import odeint
from jax.scipy import linalg, signal, special, stats
from jax.scipy.sparse.linalg import cg


@dataclass(frozen=True)
class Program:
    function: Callable
    epsilons: int  # how far from XLA a float may be, in epsilons of its array's largest element
    x64: bool

    @property
    def arguments(self):
        return [p.default for p in inspect.signature(self.function).parameters.values()]


PROGRAMS: dict[str, Program] = {}
_DRAWS = defaultdict(itertools.count)


def program(function=None, *, epsilons=32, x64=False):
    if function is None:
        return functools.partial(program, epsilons=epsilons, x64=x64)
    PROGRAMS[function.__name__] = Program(function, epsilons, x64)
    return function


def generator(*shape):
    """Seeded by the program and the call, so that changing one program leaves the others' data."""
    return np.random.default_rng([next(_DRAWS[len(PROGRAMS)]), *shape])


def normal(*shape, dtype=np.float32):
    return generator(*shape).standard_normal(shape).astype(dtype)


def uniform(low, high, *shape, dtype=np.float32):
    return generator(*shape).uniform(low, high, shape).astype(dtype)


def integers(bound, *shape, dtype=np.int32):
    return generator(*shape).integers(0, bound, shape).astype(dtype)


def weights(*shape, dtype=np.float32):
    return (normal(*shape, dtype=float) / np.sqrt(np.prod(shape[:-1]))).astype(dtype)


def dense_layers(*sizes, dtype=np.float32):
    return [
        (weights(m, n, dtype=dtype), uniform(-0.1, 0.1, n, dtype=dtype))
        for m, n in itertools.pairwise(sizes)
    ]


def well_conditioned(*shape, dtype=np.float32):
    """Matrices whose large entries lie off the diagonal, so that solving must pivot."""
    size = shape[-1]
    shuffled = np.eye(size)[generator(size).permutation(size)]
    return (normal(*shape) / np.sqrt(size) + 3 * shuffled).astype(dtype)


def positive_definite(*shape, dtype=np.float32):
    a = normal(*shape, dtype=dtype)
    return a @ a.mT / shape[-1] + np.eye(shape[-1], dtype=dtype)


def complex_normal(*shape, dtype=np.complex64):
    return (normal(*shape, dtype=float) + 1j * normal(*shape, dtype=float)).astype(dtype)


KEY = random.key(7)

# Layers


def mlp(layers, x, activation=jnp.tanh):
    for w, b in layers[:-1]:
        x = activation(x @ w + b)
    return x @ layers[-1][0] + layers[-1][1]


def cross_entropy(logits, labels):
    return -jnp.take_along_axis(nn.log_softmax(logits), labels[..., None], -1).mean()


def conv(x, kernel, stride=1, padding="SAME", layout=("NHWC", "HWIO", "NHWC"), **options):
    return lax.conv_general_dilated(
        x, kernel, (stride, stride), padding, dimension_numbers=layout, **options
    )


def max_pool(x, size, stride, padding="VALID"):
    return lax.reduce_window(
        x, -jnp.inf, lax.max, (1, size, size, 1), (1, stride, stride, 1), padding
    )


def normalized(x, axes=-1):
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + 1e-5)


def causal_attention(q, k, v):
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) * q.shape[-1] ** -0.5
    visible = jnp.tril(jnp.ones(scores.shape[-2:], bool))
    return jnp.einsum("bhqk,bkhd->bqhd", nn.softmax(jnp.where(visible, scores, -jnp.inf)), v)


def block_weights(width, dtype=np.float32):
    return {
        "qkv": weights(width, 3 * width, dtype=dtype),
        "out": weights(width, width, dtype=dtype),
        "mlp": dense_layers(width, 4 * width, width, dtype=dtype),
    }


def transformer(p, x):
    q, k, v = jnp.split((normalized(x) @ p["qkv"]).reshape(*x.shape[:2], 4, -1), 3, -1)
    x = x + causal_attention(q, k, v).reshape(x.shape) @ p["out"]
    return x + mlp(p["mlp"], normalized(x), nn.gelu)


def lstm(cell, inputs):
    def step(state, x):
        h, c = state
        i, f, g, o = jnp.split(jnp.concatenate([x, h], -1) @ cell[0] + cell[1], 4, -1)
        c = nn.sigmoid(f + 1) * c + nn.sigmoid(i) * jnp.tanh(g)
        h = nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    zeros = jnp.zeros((inputs.shape[1], len(cell[1]) // 4))
    return lax.scan(step, (zeros, zeros), inputs)


def with_gradients(function, *arguments):
    """A function's value, and the gradients of half its sum of squares."""
    value, pull_back = jax.vjp(function, *arguments)
    return value, pull_back(value)


# Convolutional nets


@program
def lenet_gradient(
    kernels=(weights(5, 5, 1, 6), weights(5, 5, 6, 16)),
    head=dense_layers(256, 64, 10),
    x=normal(8, 28, 28, 1),
    labels=integers(10, 8),
):
    def loss(kernels, head):
        y = x
        for kernel in kernels:
            y = max_pool(nn.relu(conv(y, kernel, padding="VALID")), 2, 2)
        return cross_entropy(mlp(head, y.reshape(8, -1), nn.relu), labels)

    return jax.value_and_grad(loss, (0, 1))(kernels, head)


@program
def nchw_strided_gradient(
    x=normal(4, 3, 33, 31), first=normal(16, 3, 5, 5) / 8, second=normal(24, 16, 3, 3) / 12
):
    def net(x, first, second):
        layout = "NCHW", "OIHW", "NCHW"
        return conv(nn.elu(conv(x, first, 2, "SAME", layout)), second, 3, [(2, 0), (1, 1)], layout)

    return with_gradients(net, x, first, second)


@program
def wavenet_gradient(x=normal(2, 128, 16), kernels=tuple(weights(2, 16, 32) for _ in range(3))):
    def net(x, kernels):
        for depth, kernel in enumerate(kernels):
            gap = 2**depth
            y = lax.conv_general_dilated(
                x, kernel, (1,), [(gap, 0)], None, (gap,), ("NWC", "WIO", "NWC")
            )
            x = x + jnp.tanh(y[..., :16]) * nn.sigmoid(y[..., 16:])
        return x

    return with_gradients(net, x, kernels)


@program
def grouped_and_depthwise_gradient(
    x=normal(4, 16, 16, 16), grouped=weights(3, 3, 4, 32), depthwise=weights(3, 3, 1, 32)
):
    def net(x, grouped, depthwise):
        y = nn.silu(conv(x, grouped, feature_group_count=4, rhs_dilation=(2, 2)))
        return conv(y, depthwise, 2, feature_group_count=32)

    return with_gradients(net, x, grouped, depthwise)


@program
def transposed_convolution_gradient(
    z=normal(4, 7, 7, 32), first=weights(4, 4, 32, 16), second=weights(3, 3, 3, 16)
):
    def decoder(z, first, second):
        y = nn.leaky_relu(lax.conv_transpose(z, first, (2, 2), "SAME"))
        return jnp.tanh(lax.conv_transpose(y, second, (2, 2), "VALID", transpose_kernel=True))

    return with_gradients(decoder, z, first, second)


@program
def overlapping_pools_gradient(x=normal(4, 23, 23, 16)):
    def pools(x):
        def sums(y):
            return lax.reduce_window(y, 0.0, lax.add, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")

        y = max_pool(x, 3, 2, "SAME")
        return sums(y) / sums(jnp.ones_like(y))

    return with_gradients(pools, x)


@program(epsilons=64)  # the last gradients nearly cancel: XLA's are 14 from those in float64
def residual_batch_norm_gradient(
    x=normal(8, 12, 12, 16),
    kernels=(weights(3, 3, 16, 16), weights(3, 3, 16, 16)),
    scale=uniform(0.5, 1.5, 16),
    offset=normal(16),
):
    def block(x, kernels, scale, offset):
        y = nn.relu(normalized(conv(x, kernels[0]), (0, 1, 2)) * scale + offset)
        return nn.relu(x + normalized(conv(y, kernels[1]), (0, 1, 2))).mean((1, 2))

    return with_gradients(block, x, kernels, scale, offset)


@program
def volume_convolution_gradient(x=normal(2, 4, 10, 10, 10), kernel=normal(8, 4, 3, 3, 3) / 10):
    return with_gradients(lambda x, k: nn.softplus(lax.conv(x, k, (1, 2, 1), "SAME")), x, kernel)


@program
def per_example_gradients(kernel=weights(3, 3, 3, 8), images=normal(6, 16, 16, 3)):
    def clipped(image):
        gradient = jax.grad(lambda k: jnp.tanh(conv(image[None], k)).var())(kernel)
        return gradient / jnp.maximum(1, jnp.linalg.norm(gradient.ravel()))

    return jax.vmap(clipped)(images)


@program
def image_resampling(image=uniform(0, 1, 40, 48, 3)):
    rows, columns = jnp.mgrid[:40, :48]
    sheared = [0.75 * rows + 0.25 * columns, columns - 0.125 * rows]
    return (
        jax.image.resize(image, (64, 32, 3), "cubic"),
        jax.image.resize(image, (80, 96, 3), "nearest"),
        jax.scipy.ndimage.map_coordinates(image[..., 0], sheared, 1, "mirror"),
        jnp.pad(jnp.rot90(image), ((3, 2), (1, 4), (0, 0)), "reflect"),
    )


# Sequence models and training


@program
def attention_gradient(q=normal(2, 64, 4, 16), k=normal(2, 64, 4, 16), v=normal(2, 64, 4, 16)):
    return with_gradients(causal_attention, q, k, v)


@program
def transformer_block(p=block_weights(128), x=normal(2, 64, 128)):
    return transformer(p, x)


@program
def transformer_block_gradient(p=block_weights(64), x=normal(2, 32, 64)):
    return with_gradients(transformer, p, x)


@program
def decoding_with_a_cache(
    table=normal(50, 32), qkv=weights(32, 96), out=weights(32, 50), first=integers(50, 4)
):
    def step(position, state):
        tokens, cache = state
        x = table[tokens[:, position]]
        angles = position * 0.5 ** jnp.arange(32.0)
        rotated = x * jnp.cos(angles) + jnp.roll(x, 16, 1) * jnp.sin(angles)
        q, k, v = jnp.split(rotated @ qkv, 3, 1)
        cache = cache.at[:, :, position].set(jnp.stack([k, v]))
        keys, values = cache.reshape(2, 4, 24, 2, 16)[..., :8]
        seen = (jnp.arange(24) <= position)[None, None, None]
        heads = nn.dot_product_attention(q.reshape(4, 1, 4, 8), keys, values, mask=seen)
        return tokens.at[:, position + 1].set(((x + heads.reshape(4, 32)) @ out).argmax(1)), cache

    tokens = jnp.zeros((4, 25), int).at[:, 0].set(first)
    return lax.fori_loop(0, 24, step, (tokens, jnp.zeros((2, 4, 24, 32))))


@program
def lstm_states(cell=dense_layers(96, 256)[0], inputs=normal(50, 8, 32)):
    return lstm(cell, inputs)


@program
def lstm_gradient(cell=dense_layers(48, 128)[0], inputs=normal(30, 8, 16)):
    return with_gradients(lstm, cell, inputs)


@program
def adam_step(
    layers=dense_layers(64, 128, 10),
    mean=dense_layers(64, 128, 10),
    variance=jax.tree.map(lambda x: x * x + 0.01, dense_layers(64, 128, 10)),
    step=3,
    x=normal(32, 64),
    labels=integers(10, 32),
):
    loss, gradient = jax.value_and_grad(lambda p: cross_entropy(mlp(p, x), labels))(layers)
    mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradient)
    variance = jax.tree.map(lambda v, g: 0.99 * v + 0.01 * g * g, variance, gradient)

    def update(p, m, v):
        return p - 1e-2 * m / (1 - 0.9**step) / (jnp.sqrt(v / (1 - 0.99**step)) + 1e-8)

    return loss, jax.tree.map(update, layers, mean, variance), mean, variance, step + 1


@program
def embedding_gradient(
    table=normal(1000, 32), words=integers(1000, 64, 5), context=integers(40, 64)
):
    def skip_gram(table):
        return nn.log_sigmoid(jnp.einsum("bwd,bd->bw", table[words], table[context]) / 8).mean()

    return jax.value_and_grad(skip_gram)(table)


@program
def mixture_of_experts_gradient(x=normal(48, 32), gate=weights(32, 6), experts=weights(6, 32, 32)):
    def layer(x, gate, experts):
        scores, chosen = lax.top_k(x @ gate, 2)
        return jnp.einsum("tk,td,tkde->te", nn.softmax(scores), x, experts[chosen])

    return with_gradients(layer, x, gate, experts)


@program
def graph_attention_gradient(x=normal(200, 16), w=weights(16, 16), edges=integers(200, 2, 1500)):
    def layer(x, w):
        senders, receivers = edges
        scores = ((x @ w)[senders] * x[receivers]).mean(1)
        peaks = lax.stop_gradient(jax.ops.segment_max(scores, receivers, 200))
        shares = jnp.exp(scores - peaks[receivers])
        shares /= jax.ops.segment_sum(shares, receivers, 200)[receivers]
        return jax.ops.segment_sum(shares[:, None] * x[senders], receivers, 200)

    return with_gradients(layer, x, w)


@program
def rematerialized_layers(stack=normal(6, 32, 32) / 6, x=normal(16, 32)):
    layer = jax.checkpoint(lambda x, w: (x + jnp.sin(normalized(x) @ w), None))
    unrolled = jax.checkpoint(lambda x: nn.mish(x @ stack[0]))
    return with_gradients(lambda stack, x: lax.scan(layer, unrolled(x), stack)[0], stack, x)


@program
def straight_through_quantization(layers=dense_layers(16, 32, 4), x=normal(24, 16)):
    @jax.custom_vjp
    def quantize(x):
        return jnp.clip(jnp.round(4 * x), -8, 7) / 4

    quantize.defvjp(lambda x: (quantize(x), abs(x) < 2), lambda inside, g: (g * inside,))
    return with_gradients(lambda layers: mlp(layers, x, quantize), layers)


@program
def physics_informed_gradient(layers=dense_layers(2, 16, 16, 1), points=normal(32, 2)):
    def laplacians(layers):
        hessian = jax.hessian(lambda point: mlp(layers, point)[0])
        return jax.vmap(lambda point: jnp.trace(hessian(point)))(points)

    return with_gradients(laplacians, layers)


# Control flow


def collatz_steps(n):
    def step(state):
        n, steps = state
        return lax.cond(n % 2 == 0, lambda: n // 2, lambda: 3 * n + 1), steps + 1

    return lax.while_loop(lambda state: state[0] > 1, step, (n, 0))[1]


def run_stack_machine(code, operands):
    def binary(op):
        def handler(stack, top, _):
            return stack.at[top - 1].set(op(stack[top - 1], stack[top])), top - 1

        return handler

    def push(stack, top, operand):
        return stack.at[top + 1].set(operand), top + 1

    def step(state, instruction):
        handlers = [push, push, binary(jnp.add), binary(jnp.multiply), binary(jnp.bitwise_xor)]
        stack, top = lax.switch(instruction[0], handlers, *state, instruction[1])
        return (stack, jnp.clip(top, 1, 14)), stack[top]

    return lax.scan(step, (jnp.arange(16), 1), (code, operands))


@program
def collatz(one=np.int32(27), many=integers(5000, 256)):
    return collatz_steps(one), jax.vmap(collatz_steps)(many)


@program
def stack_machine(code=integers(7, 200) - 1, operands=integers(1000, 200)):
    return run_stack_machine(code, operands)


@program
def stack_machines(code=integers(5, 8, 100), operands=integers(1000, 100)):
    return jax.vmap(run_stack_machine, (0, None))(code, operands)


@program
def conditional_gradient(w=weights(16, 16), xs=normal(20, 16)):
    def step(w, h, x):
        h = lax.cond(x.sum() > 0, lambda: jnp.tanh(h @ w + x), lambda: 0.5 * h - x)
        return h, h @ h

    return with_gradients(lambda w, xs: lax.scan(functools.partial(step, w), xs[0], xs), w, xs)


@program
def edit_distance(a=integers(4, 60), b=integers(4, 70)):
    def fill_row(i, table):
        def fill(j, table):
            replaced = table[i - 1, j - 1] + (a[i - 1] != b[j - 1])
            shifted = jnp.minimum(table[i - 1, j], table[i, j - 1]) + 1
            return table.at[i, j].set(jnp.minimum(replaced, shifted))

        return lax.fori_loop(1, 71, fill, table)

    return lax.fori_loop(1, 61, fill_row, jnp.add.outer(jnp.arange(61), jnp.arange(71)))


@program
def viterbi(moves=normal(12, 12), emissions=normal(80, 12)):
    def forward(scores, emission):
        paths = scores[:, None] + moves
        return paths.max(0) + emission, paths.argmax(0)

    scores, best = lax.scan(forward, jnp.zeros(12), emissions)
    return scores, lax.scan(lambda s, row: (row[s], s), scores.argmax(), best, reverse=True)


@program
def shortest_paths(lengths=integers(100, 48, 48) + 1):
    return lax.fori_loop(0, 48, lambda k, d: jnp.minimum(d, d[:, k, None] + d[k]), lengths)


@program(x64=True)
def kepler_by_newton(anomalies=uniform(0, 6, 500, dtype=float), eccentricity=0.6):
    def solve(mean):
        def residual(e):
            return e - eccentricity * jnp.sin(e) - mean

        def improve(e):
            return e - residual(e) / jax.grad(residual)(e)

        return improve(lax.while_loop(lambda e: abs(residual(e)) > 1e-9, improve, jnp.pi))

    return jax.vmap(solve)(anomalies)


# Sorting, searching and counting


@program(epsilons=0)
def sorting(
    x=np.where(integers(20, 16, 300) > 0, normal(16, 300), np.nan), ties=integers(9, 2, 500)
):
    return (
        jnp.sort(x),
        jnp.argsort(x, axis=0, descending=True),
        jnp.argsort(ties[0], stable=True),
        jnp.lexsort(ties),
    )


@program
def nearest_neighbours(points=normal(1000, 16), labels=integers(5, 1000), queries=normal(20, 16)):
    nearness, nearest = lax.top_k(-((queries[:, None] - points) ** 2).sum(-1), 7)
    return nearness, nearest, nn.one_hot(labels[nearest], 5, dtype=int).sum(1).argmax(1)


@program
def order_statistics(x=normal(12, 401)):
    spread = jnp.median(abs(x - jnp.median(x, 1, keepdims=True)), 1)
    trimmed = jax.grad(lambda x: (jnp.sort(x)[40:-40] ** 2).mean())(x[0])
    return spread, jnp.quantile(x, jnp.array([0.125, 0.5, 0.875]), 0), trimmed


@program
def binning(knots=np.sort(normal(64)), values=normal(64), x=normal(2000)):
    return (
        jnp.searchsorted(knots, x),
        jnp.searchsorted(knots, x, "right", method="sort"),
        jnp.interp(x, knots, values),
        jnp.histogram(x, knots)[0],
    )


@program
def sets(x=integers(300, 400), y=integers(300, 50)):
    return (
        jnp.unique(x, True, True, True, size=256, fill_value=-1),
        jnp.nonzero(jnp.isin(x, y), size=80),
        jnp.repeat(y, y % 4, total_repeat_length=90),
    )


@program
def non_maximum_suppression(corners=uniform(0, 8, 100, 2), scores=normal(100)):
    order = jnp.argsort(-scores)
    overlap = jnp.maximum(0, 2 - abs(corners[order, None] - corners[order])).prod(-1)
    covers = jnp.triu(overlap / (8 - overlap) > 0.3, 1)
    kept = lax.fori_loop(0, 100, lambda i, kept: kept & ~(kept[i] & covers[i]), jnp.ones(100, bool))
    return jnp.where(kept, order, -1)


@program
def cumulative(x=normal(8, 1000), counts=integers(100, 3000)):
    return (
        x.cumsum(1),
        (1 + x / 8).cumprod(0),
        lax.cummax(x, 1, reverse=True),
        lax.cumlogsumexp(x, 1),
        jnp.diff(counts.cumsum(), 2),
    )


@program
def linear_recurrence_gradient(decay=uniform(0.5, 1, 16, 8), x=normal(16, 8)):
    def states(decay, x):
        return lax.associative_scan(lambda a, b: (a[0] * b[0], b[0] * a[1] + b[1]), (decay, x))[1]

    return with_gradients(states, decay, x)


@program
def segments(x=normal(2000, 8), ids=integers(55, 2000) - 2, guesses=integers(50, 2000)):
    return (
        jax.ops.segment_sum(x, ids, 50),
        jax.ops.segment_min(x, ids, 50),
        jnp.bincount(guesses, length=50),
        jnp.zeros((50, 50), int).at[ids, guesses].add(1, mode="drop"),
        nn.one_hot(ids, 50).T @ x,
        x.at[ids * 40].get(mode="fill", fill_value=-1),
    )


@program
def hashing(data=integers(256, 64, 32, dtype=np.uint8)):
    def mix(h, word):
        word *= np.uint32(0xCC9E2D51)
        h ^= (word << 15 | word >> 17) * np.uint32(0x1B873593)
        return (h << 13 | h >> 19) * 5 + np.uint32(0xE6546B64), None

    hashes, _ = lax.scan(mix, jnp.zeros(64, jnp.uint32), data.view(jnp.uint32).T)
    return hashes % 1009, lax.population_count(hashes), lax.clz(hashes), jnp.packbits(data > 99, 1)


@program
def int8_inference(
    x=integers(256, 32, 128, dtype=np.int8), w=integers(256, 128, 64, dtype=np.int8)
):
    sums = jnp.dot(x, w, preferred_element_type=jnp.int32)
    return sums, jnp.clip(jnp.round(sums / 1024), -128, 127).astype(jnp.int8)


# Random numbers


def draw_bits(key):
    keys = random.split(random.fold_in(key, 5), 4)
    return (
        keys,
        random.bits(keys[0], (7, 33)),
        random.bits(keys[1], (101,), jnp.uint8),
        random.uniform(keys[2], (1000,)),
        random.randint(keys[3], (500,), -3, 1000),
    )


@program(epsilons=0)
def threefry_bits(key=KEY):
    return draw_bits(key)


@program(epsilons=0)
def rbg_bits(key=random.key(7, impl="rbg")):
    return draw_bits(key)


@program(epsilons=0, x64=True)
def shuffling(key=KEY, rows=normal(100, 4)):
    return random.permutation(key, 2000), random.choice(key, rows, (10,), replace=False)


@program
def continuous_distributions(key=KEY):
    return (
        random.normal(key, (5000,)),
        random.truncated_normal(key, -2, 2, (1000,)),
        random.exponential(key, (1000,)),
        random.laplace(key, (1000,)),
    )


@program
def nucleus_sampling(key=KEY, logits=3 * normal(16, 200)):
    ranked = jnp.sort(logits, descending=True)
    last = (nn.softmax(ranked).cumsum(1) < 0.9).sum(1, keepdims=True)
    is_likely = logits >= jnp.take_along_axis(ranked, last, 1)
    return random.categorical(key, jnp.where(is_likely, logits, -jnp.inf))


@program
def gamma_variates(key=KEY, shapes=uniform(0.3, 8, 200)):
    return random.gamma(key, shapes)


@program
def dropout_gradient(key=KEY, layers=dense_layers(32, 64, 8), x=normal(16, 32)):
    def dropped(x):
        return jnp.where(random.bernoulli(key, 0.8, x.shape), nn.relu(x) / 0.8, 0)

    return with_gradients(lambda layers: mlp(layers, x, dropped), layers)


@program
def metropolis_chains(keys=random.split(KEY, 8)):
    def step(x, key):
        move, accept = random.split(key)
        proposal = x + random.normal(move, (2,))
        gain = stats.t.logpdf(proposal, 4).sum() - stats.t.logpdf(x, 4).sum()
        return (jnp.where(jnp.log(random.uniform(accept)) < gain, proposal, x),) * 2

    return jax.vmap(lambda key: lax.scan(step, jnp.zeros(2), random.split(key, 40)))(keys)


# Simulation


def predator_and_prey(y, _, rates):
    return jnp.stack([y[0] * (rates[0] - rates[1] * y[1]), y[1] * (rates[2] * y[0] - rates[3])])


@program(x64=True)
def runge_kutta(start=uniform(1, 3, 2, dtype=float), rates=uniform(0.5, 1.5, 4, dtype=float)):
    def step(y, t, h=0.01):
        k1 = predator_and_prey(y, t, rates)
        k2 = predator_and_prey(y + h / 2 * k1, t + h / 2, rates)
        k3 = predator_and_prey(y + h / 2 * k2, t + h / 2, rates)
        k4 = predator_and_prey(y + h * k3, t + h, rates)
        return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), y

    return lax.scan(step, start, jnp.arange(1000) * 0.01)


@program(x64=True, epsilons=256)  # step sizes come from the difference of two close estimates
def adaptive_ode(start=uniform(1, 3, 2, dtype=float), rates=uniform(0.5, 1.5, 4, dtype=float)):
    return odeint(predator_and_prey, start, jnp.linspace(0, 5, 20), rates)


@program(x64=True)
def n_body(x=normal(64, 3, dtype=float), mass=uniform(0.5, 1, 64, dtype=float)):
    def potential(x):
        squares = ((x[:, None] - x) ** 2).sum(-1)
        return -(jnp.outer(mass, mass) * lax.rsqrt(squares + 0.1)).sum() / 2

    def leap(_, state):
        x, v = state
        v -= 0.002 * jax.grad(potential)(x) / mass[:, None]
        return x + 0.002 * v, v

    x, v = lax.fori_loop(0, 20, leap, (x, jnp.zeros_like(x)))
    return x, v, potential(x), jnp.cross(x, v)


@program
def heat_stencil(grid=uniform(0, 1, 128, 128)):
    def step(_, u):
        around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return u.at[1:-1, 1:-1].add(0.2 * (around - 4 * u[1:-1, 1:-1]))

    return lax.fori_loop(0, 50, step, grid)


@program
def game_of_life(board=integers(2, 64, 64, dtype=bool)):
    def step(board, _):
        shifts = itertools.product((-1, 0, 1), repeat=2)
        alive = sum(jnp.roll(board, shift, (0, 1)).astype(jnp.uint8) for shift in shifts)
        return (alive == 3) | board & (alive == 4), board.sum()

    return lax.scan(step, board, length=30)


@program
def k_means(points=normal(1000, 8) + 4 * integers(2, 1000, 8).astype(np.float32)):
    def step(state):
        centres, old, _ = state
        new = jnp.linalg.norm(points[:, None] - centres, axis=-1).argmin(1)
        centres = jax.ops.segment_sum(points, new, 10) / jnp.bincount(new, length=10)[:, None]
        return centres, new, (new != old).any()

    return lax.while_loop(lambda state: state[2], step, (points[:10], jnp.zeros(1000, int), True))


# Linear algebra


@program
def solve_gradient(a=well_conditioned(48, 48), b=normal(48, 5)):
    return with_gradients(jnp.linalg.solve, a, b)


@program(x64=True)
def inverses_and_determinants(a=well_conditioned(6, 12, 12, dtype=float)):
    return jnp.linalg.inv(a), jnp.linalg.det(a), jnp.linalg.slogdet(a), jnp.linalg.det(a[:, :3, :3])


@program
def cholesky_gradient(a=positive_definite(3, 24, 24)):
    return with_gradients(jnp.linalg.cholesky, a)


@program
def triangular_solves(a=positive_definite(40, 40), b=normal(40, 40)):
    return (
        linalg.solve_triangular(a, b, lower=True),
        linalg.solve_triangular(a, b[0], trans="T", unit_diagonal=True),
        lax.linalg.triangular_solve(a, b, left_side=False),
    )


@program
def least_squares_by_qr(a=normal(60, 12), b=normal(60)):
    q, r = jnp.linalg.qr(a)
    return q, r, linalg.solve_triangular(r, q.T @ b)


@program(x64=True, epsilons=256)  # the covariance's condition number is about 100
def gaussian_process(
    x=normal(80, 2, dtype=float), y=normal(80, dtype=float), scales=np.array([0.7, 1.3])
):
    def evidence(scales):
        squares = (((x[:, None] - x) / scales) ** 2).sum(-1)
        factor = linalg.cho_factor(jnp.exp(-squares / 2) + 0.3 * jnp.eye(80), lower=True)
        alpha = linalg.cho_solve(factor, y)
        return -y @ alpha / 2 - jnp.log(jnp.diag(factor[0])).sum(), alpha

    return jax.value_and_grad(evidence, has_aux=True)(scales)


@program(x64=True)
def conjugate_gradient(a=positive_definite(100, 100, dtype=float), b=normal(100, dtype=float)):
    return cg(lambda x: a @ x, b, tol=1e-15, M=lambda x: x / jnp.diag(a))[0]


@program
def kalman_filter(move=weights(6, 6) / 2, sense=normal(3, 6) / 2, readings=normal(50, 3)):
    def step(state, reading):
        mean, spread = move @ state[0], move @ state[1] @ move.T + jnp.eye(6)
        gain = jnp.linalg.solve(sense @ spread @ sense.T + jnp.eye(3), sense @ spread).T
        return (mean + gain @ (reading - sense @ mean), spread - gain @ sense @ spread), mean

    return lax.scan(step, (jnp.zeros(6), jnp.eye(6)), readings)


@program
def sinkhorn(cost=uniform(0, 4, 64, 80)):
    def balance(_, plan):
        plan -= special.logsumexp(plan, 0, keepdims=True)
        return plan - special.logsumexp(plan, 1, keepdims=True)

    return lax.fori_loop(0, 20, balance, -cost)


# Fourier transforms, complex numbers, narrow floats and special functions


@program
def fft_convolution(x=normal(1000), taps=normal(101)):
    return signal.fftconvolve(x, taps, "same"), jnp.convolve(x, taps, "same")


@program
def spectrogram(sound=normal(4096)):
    frames = sound[jnp.arange(0, 3840, 128)[:, None] + jnp.arange(256)]
    return jnp.log1p(abs(jnp.fft.rfft(frames * jnp.hanning(256))) ** 2 / 256)


@program(x64=True)
def split_step_schroedinger(
    wave=complex_normal(16, 24, dtype=complex), potential=normal(16, 24, dtype=float)
):
    energy = jnp.fft.fftfreq(16)[:, None] ** 2 + jnp.fft.fftfreq(24) ** 2

    def step(_, wave):
        wave *= jnp.exp(-0.1j * potential)
        return jnp.fft.ifft2(jnp.exp(-1j * energy) * jnp.fft.fft2(wave))

    return lax.fori_loop(0, 4, step, wave)


@program
def quantum_circuit_gradient(angles=normal(4), state=complex_normal(2, 2, 2, 2, 2, 2) / 11):
    def probabilities(angles):
        psi = state
        for qubit, angle in enumerate(angles):
            gate = jnp.cos(angle) * jnp.eye(2) - 1j * jnp.sin(angle) * jnp.eye(2)[::-1]
            psi = jnp.moveaxis(jnp.tensordot(gate, psi, (1, qubit)), 0, qubit)
            psi = psi.at[1].set(jnp.flip(psi[1], qubit))
        return (psi * psi.conj()).real.sum((4, 5))

    return with_gradients(probabilities, angles)


@program
def complex_functions(z=complex_normal(500)):
    return jnp.sqrt(z), jnp.log(z), jnp.tanh(z / 4), jnp.angle(z), (z - 1) / (z + 5j), z**3


@program(epsilons=2)
def bfloat16_transformer(
    p=block_weights(64, jnp.bfloat16), x=normal(2, 32, 64, dtype=jnp.bfloat16)
):
    return transformer(p, x)


@program(epsilons=2)
def float16_training(layers=dense_layers(32, 64, 10, dtype=np.float16), x=normal(16, 32)):
    return with_gradients(lambda layers: mlp(layers, x.astype(jnp.float16)), layers)


@program
def black_scholes_greeks(spot=uniform(50, 150, 2000), volatility=uniform(0.1, 0.6, 2000)):
    def price(spot, volatility):
        d = (jnp.log(spot / 100) + 0.03 + volatility**2 / 2) / volatility
        return spot * special.ndtr(d) - 100 * jnp.exp(-0.03) * special.ndtr(d - volatility)

    return jax.vmap(jax.value_and_grad(price, (0, 1)))(spot, volatility)


@program
def special_functions(x=uniform(0.1, 12, 500), p=uniform(0.01, 0.99, 500)):
    return (
        [f(x) for f in (special.gammaln, special.digamma, special.erfc, special.i0e, special.i1e)],
        [f(p) for f in (special.erfinv, special.ndtri, special.logit, special.entr)],
    )


@program(x64=True, epsilons=256)  # XLA's betainc is 161 from SciPy's here, and tfopt's 85
def tail_probabilities(a=uniform(0.5, 6, 100, dtype=float), x=uniform(0, 1, 100, dtype=float)):
    return special.gammainc(a, 8 * x), special.betainc(a, a[::-1], x), special.zeta(a + 1, x + 1)
