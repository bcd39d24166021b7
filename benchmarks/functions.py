"""The JAX functions that are raced. Each takes the jax module, then its arrays."""

from typing import Any


def matmul(jax: Any, a: Any, b: Any) -> Any:
    return jax.numpy.matmul(a, b)


def softmax(jax: Any, x: Any) -> Any:
    return jax.nn.softmax(x)


def norm_gelu(jax: Any, x: Any, gain: Any, bias: Any) -> Any:
    mean, variance = x.mean(1, keepdims=True), x.var(1, keepdims=True)
    return jax.nn.gelu((x - mean) * jax.lax.rsqrt(variance + 1e-5) * gain + bias)


def train_step(jax: Any, images: Any, labels: Any, *weights: Any) -> Any:
    """Gradient descent on a perceptron with one hidden layer."""

    def cross_entropy(layers: Any) -> Any:
        logits = jax.nn.relu(images @ layers[0]) @ layers[1]
        return -jax.numpy.mean(labels * jax.nn.log_softmax(logits))

    slopes = jax.grad(cross_entropy)(weights)
    return [layer - 0.1 * slope for layer, slope in zip(weights, slopes, strict=True)]


def pendulums(jax: Any, start: Any) -> Any:
    """Euler's method on a vector of angles and then speeds. Records the first angle."""

    def advance(state: Any, _: None) -> Any:
        angles, speeds = jax.numpy.split(state, 2)
        return state + 1e-3 * jax.numpy.concatenate([speeds, -jax.numpy.sin(angles)]), angles[0]

    return jax.lax.scan(advance, start, length=10_000)


def filter_gradient(jax: Any, transition: Any, observations: Any) -> Any:
    """The squared error of a small nonlinear filter, and its gradient."""

    def error(matrix: Any) -> Any:
        def advance(state: Any, observed: Any) -> Any:
            predicted = jax.numpy.tanh(matrix @ state)
            surprise = observed - predicted
            return predicted + 0.3 * surprise, surprise @ surprise

        return jax.lax.scan(advance, observations[0], observations)[1].mean()

    return jax.value_and_grad(error)(transition)


def heat(jax: Any, plate: Any) -> Any:
    """Diffusion by the five-point stencil, with the edges held fixed."""

    def advance(_: Any, u: Any) -> Any:
        neighbours = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]
        return u.at[1:-1, 1:-1].set(0.2 * (u[1:-1, 1:-1] + neighbours))

    return jax.lax.fori_loop(0, 100, advance, plate)


def gravity(jax: Any, places: Any, masses: Any) -> Any:
    """The acceleration of each body towards all the others."""
    offsets = places[None] - places[:, None]
    closeness = jax.lax.rsqrt((offsets**2).sum(2) + 0.01)
    return (offsets * (abs(masses) * closeness**3)[..., None]).sum(1)
