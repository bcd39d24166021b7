"""Small integer tensors as sums of multiples of unknowns, so that `(i + 1) - i` is known."""

from collections.abc import Callable

import numpy as np
from xdsl.ir import Operation, SSAValue

from tfopt.dialects import hlo
from tfopt.dialects.types import Spec
from tfopt.semantics import reference

Unknown = tuple[SSAValue, int]
"""An element of a tensor, by its position in row-major order."""

Form = dict[Unknown | None, np.ndarray]
"""The coefficients of each unknown, and under None the constant part. They wrap as values do."""

_MOVES = hlo.Reshape, hlo.Slice, hlo.Concatenate, hlo.BroadcastInDim, hlo.Transpose
_LINEAR = *_MOVES, hlo.Add, hlo.Subtract, hlo.Negate
_MOST = 16  # elements in a tensor, and unknowns in a form


class Forms:
    def __init__(self, known: Callable[[SSAValue], np.ndarray | None]) -> None:
        self._known, self._forms = known, dict[SSAValue, Form]()

    def of(self, value: SSAValue) -> Form:
        if value in self._forms:
            return self._forms[value]
        if (constant := self._known(value)) is not None:
            return {None: constant}
        spec = Spec.of(value)
        units = np.eye(spec.size, dtype=spec.dtype).reshape(spec.size, *spec.shape)
        return {(value, n): units[n, ...] for n in range(spec.size)}

    def learn(self, op: Operation) -> np.ndarray | None:
        """Take note of a new op. If its unknowns cancel, this gives its value."""
        if not isinstance(op, (*_LINEAR, hlo.Multiply)):
            return None
        *specs, result = map(Spec.of, (*op.operands, *op.results))
        if result.dtype.kind != "i" or any(spec.size > _MOST for spec in (*specs, result)):
            return None
        forms = list(map(self.of, op.operands))
        unknowns = dict.fromkeys([None, *(unknown for form in forms for unknown in form)])
        defaults = [np.zeros(spec.shape, spec.dtype) for spec in specs]
        if isinstance(op, hlo.Multiply):
            if all(form.keys() - {None} for form in forms):
                return None
            factors = zip(forms, defaults, strict=True)
            defaults = [form[None] if form.keys() == {None} else zeros for form, zeros in factors]
        found = Form()
        for unknown in unknowns:
            operands = [form.get(unknown, x) for form, x in zip(forms, defaults, strict=True)]
            (coefficients,) = reference.evaluate(type(op), operands, op.params)
            if unknown is None or coefficients.any():
                found[unknown] = coefficients
        if len(found) <= _MOST:
            self._forms[op.results[0]] = found
        return found[None] if len(found) == 1 else None
