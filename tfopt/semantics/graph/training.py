"""The optimizers' steps. A formula takes operands and flags by name, and gives the variables."""

import functools
from collections.abc import Callable, Sequence
from types import SimpleNamespace as Step
from typing import Any

import numpy as np

from tfopt.dialects import hlo
from tfopt.dialects.graph import GraphOp
from tfopt.dialects.graph.ops.training import STEPS
from tfopt.errors import require
from tfopt.runtime.signature import show
from tfopt.semantics import lax
from tfopt.semantics.builders import Tensor
from tfopt.semantics.graph.indexing import check_indices, put, take
from tfopt.semantics.graph.table import MEANINGS
from tfopt.semantics.graph.variables import value_of
from tfopt.semantics.run import Run
from tfopt.semantics.values import Handle

Formula = Callable[[Step], list[Tensor]]


def _toward(average: Tensor, sample: Tensor, decay: Tensor) -> Tensor:
    return average + (sample - average) * (1 - decay)


def _shrunk(x: Tensor, amount: Tensor) -> Tensor:
    return x.apply(hlo.Sign) * lax.maximum(abs(x) - amount, 0)


def _proximal(s: Step, rate: Tensor) -> Tensor:
    return _shrunk(s.var - s.grad * rate, rate * lax.maximum(s.l1, 0)) / (1 + s.l2 * rate)


def _proximal_adagrad(s: Step) -> list[Tensor]:
    accum = s.accum + s.grad * s.grad
    return [_proximal(s, s.lr * lax.rsqrt(accum)), accum]


def _momentum(s: Step) -> list[Tensor]:
    accum = s.accum * s.momentum + s.grad
    step = s.grad * s.lr + accum * s.momentum * s.lr if s.use_nesterov else accum * s.lr
    return [s.var - step, accum]


def _keras_momentum(s: Step) -> list[Tensor]:
    accum = s.accum * s.momentum - s.grad * s.lr
    return [s.var + (accum * s.momentum - s.grad * s.lr if s.use_nesterov else accum), accum]


def _adam_moments(s: Step) -> tuple[Tensor, Tensor, Tensor]:
    rate = s.lr * lax.sqrt(1 - s.beta2_power) / (1 - s.beta1_power)
    return rate, _toward(s.m, s.grad, s.beta1), _toward(s.v, s.grad * s.grad, s.beta2)


def _adam(s: Step) -> list[Tensor]:
    rate, m, v = _adam_moments(s)
    direction = s.grad * (1 - s.beta1) + s.beta1 * m if s.use_nesterov else m
    return [s.var - direction * rate / (lax.sqrt(v) + s.epsilon), m, v]


def _amsgrad(s: Step) -> list[Tensor]:
    rate, m, v = _adam_moments(s)
    vhat = lax.maximum(s.vhat, v)
    return [s.var - m * rate / (lax.sqrt(vhat) + s.epsilon), m, v, vhat]


def _adamax(s: Step) -> list[Tensor]:
    m, v = _toward(s.m, s.grad, s.beta1), lax.maximum(s.beta2 * s.v, abs(s.grad))
    return [s.var - s.lr / (1 - s.beta1_power) * (m / (v + s.epsilon)), m, v]


def _adagrad(s: Step) -> list[Tensor]:
    accum = s.accum + s.grad * s.grad if s.update_slots else s.accum
    root = lax.sqrt(accum) + s.epsilon if hasattr(s, "epsilon") else lax.sqrt(accum)
    return [s.var - s.grad * s.lr / root, accum]


def _adadelta(s: Step) -> list[Tensor]:
    accum = s.accum * s.rho + s.grad * s.grad * (1 - s.rho)
    update = lax.sqrt(s.accum_update + s.epsilon) * lax.rsqrt(accum + s.epsilon) * s.grad
    return [s.var - update * s.lr, accum, s.accum_update * s.rho + update * update * (1 - s.rho)]


def _rms_prop(s: Step) -> list[Tensor]:
    ms = _toward(s.ms, s.grad * s.grad, s.rho)
    mom = s.mom * s.momentum + s.grad * s.lr / lax.sqrt(ms + s.epsilon)
    return [s.var - mom, ms, mom]


def _centered_rms_prop(s: Step) -> list[Tensor]:
    mg, ms = _toward(s.mg, s.grad, s.rho), _toward(s.ms, s.grad * s.grad, s.rho)
    mom = s.mom * s.momentum + s.grad * s.lr / lax.sqrt(ms - mg * mg + s.epsilon)
    return [s.var - mom, mg, ms, mom]


def _ftrl(s: Step) -> list[Tensor]:
    accum = s.accum + s.grad * s.grad
    grad = s.grad + 2 * s.l2_shrinkage * s.var if hasattr(s, "l2_shrinkage") else s.grad
    old, new = (x**-s.lr_power for x in (s.accum, accum))
    scale, divisor = (s.lr, 1) if s.multiply_linear_by_lr else (1, s.lr)
    linear = s.linear + (grad * scale - (new - old) / divisor * s.var)
    l1, quadratic = s.l1 * scale, new / divisor + 2 * s.l2 * scale
    var = (lax.maximum(lax.minimum(linear, l1), -l1) - linear) / quadratic
    # TensorFlow's dense kernel turns a NaN into 0, and its sparse one does not.
    return [var if s.is_sparse else lax.select(abs(linear) > l1, var, 0), accum, linear]


_FORMULAS: dict[str, Formula] = {
    "GradientDescent": lambda s: [s.var - s.grad * s.lr],
    "ProximalGradientDescent": lambda s: [_proximal(s, s.lr)],
    "Momentum": _momentum,
    "KerasMomentum": _keras_momentum,
    "Adam": _adam,
    "AdamWithAmsgrad": _amsgrad,
    "AdaMax": _adamax,
    "Adagrad": _adagrad,
    "AdagradV2": _adagrad,
    "ProximalAdagrad": _proximal_adagrad,
    "Adadelta": _adadelta,
    "RMSProp": _rms_prop,
    "CenteredRMSProp": _centered_rms_prop,
    "Ftrl": _ftrl,
    "FtrlV2": _ftrl,
}


def _apply(formula: Formula, *operands: Any, op: GraphOp, run: Run) -> Handle:
    given = dict(zip((slot.name for slot in op.ROW.slots), operands, strict=True))
    handles = {name: given.pop(name) for name, x in list(given.items()) if isinstance(x, Handle)}
    grad, indices = given.pop("grad"), given.pop("indices", None)
    for name, x in given.items():
        require(not x.rank, f"{name} is not a scalar: {show(x.shape)}")

    def step(grad: Tensor, *values: Tensor) -> list[Tensor]:
        variables, is_sparse = dict(zip(handles, values, strict=True)), indices is not None
        return formula(Step(grad=grad, is_sparse=is_sparse, **variables, **given, **op.params))

    with run.store.lock:
        values = [value_of(run, handle, grad.dtype) for handle in handles.values()]
        for name, x in zip(handles, values, strict=True):
            _require_shape(name, x, values[0].shape)
        if indices is None:
            _require_shape("grad", grad, values[0].shape)
            for handle, value in zip(handles.values(), step(grad, *values), strict=True):
                run.write(handle, value)
        else:
            changed = _step_rows(run, step, values, grad, indices)
            for handle, rows in zip(handles.values(), changed, strict=True):
                run.update(handle, functools.partial(put, indices=indices, updates=rows))
    return handles["var"]


def _step_rows(
    run: Run,
    step: Callable[..., list[Tensor]],
    values: Sequence[Tensor],
    grad: Tensor,
    indices: Tensor,
) -> list[Tensor]:
    """The new rows at `indices`. One that is named twice takes two steps, as in TensorFlow."""
    require(values[0].rank and indices.rank == 1, "var must have rows, and indices be a vector")
    (size, *row), (count,) = values[0].shape, indices.shape
    _require_shape("grad", grad, (count, *row))
    check_indices(run, indices, size)
    rows = [take(x, indices) for x in values]
    if not grad.spec.size:
        return rows
    positions = lax.iota(run.builder, [count], 0)
    homes = take(put(lax.zeros(run.builder, [size], np.int32), indices, positions), indices)

    def one(i: Tensor, *rows: Tensor) -> list[Tensor]:
        home = take(homes, i)
        pairs = zip(rows, step(take(grad, i), *(take(x, home) for x in rows)), strict=True)
        return [lax.dynamic_update_slice(x, new[None], [home, *[0] * len(row)]) for x, new in pairs]

    return [take(x, homes) for x in lax.fori_loop(run.builder, count, one, rows)]


def _require_shape(name: str, x: Tensor, shape: tuple[int, ...]) -> None:
    message = f"var and {name} do not have the same shape: {show(shape)} {show(x.shape)}"
    require(x.shape == shape, message)


for _name, _ops in STEPS.items():
    MEANINGS.update(dict.fromkeys(_ops, functools.partial(_apply, _FORMULAS[_name])))
