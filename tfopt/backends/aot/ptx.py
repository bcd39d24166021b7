"""For a GPU, in place of an object and a header: PTX, the plan that launches it, and the data."""

import dataclasses
import io
import json
from typing import Any

import numpy as np
from xdsl.dialects.builtin import ModuleOp

from tfopt.backends import cuda
from tfopt.backends.aot.interface import first_values
from tfopt.runtime.cuda import plan
from tfopt.runtime.signature import Port
from tfopt.transforms.options import Options
from tfopt.transforms.passes import run_passes


def files(name: str, module: ModuleOp, options: Options, numerics: str) -> dict[str, bytes]:
    run_passes(cuda.pipeline(numerics=numerics, options=options, takes_graphs=False), module)
    image, values = cuda.emit(module), dict(first_values(module))
    ends, data = image.signature, dict(image.constants)
    regions = {
        plan.ARENA: {"bytes": image.arena_bytes},
        plan.HOST_ARENA: {"bytes": image.host_arena_bytes},
        **{region: {"bytes": array.nbytes} for region, array in data.items()},
    }
    for region, role, port in plan.buffer_regions(ends):
        regions[region] = _described(port, role)
        data |= {region: values[port.name]} if role == "variable" else {}
    text = json.dumps({"regions": regions, "steps": _plain(image.steps), "checks": ends.checks})
    raw = {key: np.ascontiguousarray(x).reshape(-1).view(np.uint8) for key, x in data.items()}
    np.savez(archive := io.BytesIO(), allow_pickle=False, **raw)
    contents = {"ptx": image.code, "json": f"{text}\n".encode(), "npz": archive.getvalue()}
    return {f"{name}.{extension}": content for extension, content in contents.items()}


def _described(port: Port, role: str) -> dict[str, Any]:
    return {
        "bytes": port.nbytes,
        role: port.name,
        "dtype": port.dtype.name,
        "shape": port.static_shape,
    }


def _plain(value: Any) -> Any:
    """A part of the plan as JSON. A step or a piece of work also says what kind it is."""
    if dataclasses.is_dataclass(value):
        fields = {name: _plain(x) for name, x in vars(value).items()}
        return {"kind": type(value).__name__.lower(), **fields}
    if isinstance(value, plan.Task | plan.Place):
        return {name: _plain(x) for name, x in value._asdict().items()}
    return list(map(_plain, value)) if isinstance(value, tuple) else value
