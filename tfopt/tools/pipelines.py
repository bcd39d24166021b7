"""Passes by name, and pipelines from text."""

import dataclasses
import inspect
from collections.abc import Iterator

from xdsl.utils.arg_spec import ArgSpec, parse_pipeline
from xdsl.utils.exceptions import ArgSpecParseError

from tfopt import targets
from tfopt.backends import cpu
from tfopt.errors import Error, unknown
from tfopt.transforms import optimizer
from tfopt.transforms.options import DEFAULTS
from tfopt.transforms.passes import Pass

PASSES: dict[str, type[Pass]] = {
    step.name: type(step)
    for step in [
        *(step for _, step, _ in optimizer.table(DEFAULTS, "default", freeze=True)),
        *cpu.pipeline(targets.HOST),
    ]
}
"""Every pass, in the order in which compiling first meets it."""


def parse(text: str, **shared: str) -> list[Pass]:
    """The passes in "a,b{option=1}". A pass with a `shared` option takes that as its default."""
    try:
        return [_instantiate(spec, shared) for spec in parse_pipeline(text)]
    except ArgSpecParseError as error:
        cause = str(error).strip().splitlines()[-1].strip()  # xDSL draws the place above it
        raise Error(f"cannot read the pipeline {text!r}: {cause}") from None


def _instantiate(spec: ArgSpec, shared: dict[str, str]) -> Pass:
    if spec.name not in PASSES:
        raise unknown("pass", spec.name, PASSES)
    kind, given = PASSES[spec.name], spec.normalize_parameter_names().parameters
    options = [field.name for field in dataclasses.fields(kind)]
    for name in given.keys() - options:
        raise unknown(f"option of {spec.name}", _dashed(name), list(map(_dashed, options)))
    defaults = {name: (value,) for name, value in shared.items() if name in options}
    try:
        return kind.from_spec(ArgSpec(spec.name, defaults | given))
    except ValueError as error:
        raise Error(f"bad option for {spec.name}: {error}") from None


def catalogue() -> Iterator[str]:
    """For each pass: its flag with its options' defaults, and what it does."""
    for name, kind in PASSES.items():
        options = " ".join(f"{_dashed(f.name)}={f.default}" for f in dataclasses.fields(kind))
        yield f"--{name}[={options}]" if options else f"--{name}"
        yield "    " + (inspect.getdoc(kind) or "").splitlines()[0]


def _dashed(name: str) -> str:
    return name.replace("_", "-")
