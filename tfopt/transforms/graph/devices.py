"""Where a node has been asked to run."""

import re

from xdsl.ir import Operation

from tfopt.dialects.attributes import to_python

_ACCELERATOR = re.compile(r"/(device:(?!CPU\b|\*)|gpu:)", re.IGNORECASE)


def device_of(op: Operation) -> str:
    return to_python(op.attributes["device"]) if "device" in op.attributes else ""


def is_on_cpu(op: Operation) -> bool:
    """A node that names no kind of device counts too."""
    return not _ACCELERATOR.search(device_of(op))


def place_like(op: Operation, model: Operation) -> None:
    """Ask for `op` to run where `model` does, unless it has a device already."""
    if "device" in model.attributes:
        op.attributes.setdefault("device", model.attributes["device"])
