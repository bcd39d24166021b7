"""Checks against TensorFlow itself, where it is installed."""

import importlib
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest
from graphs import fed, noise, op, pbtxt

from tfopt.dialects import graph
from tfopt.formats import attr_values, protos

# Importing TensorFlow takes seconds, so only the tests do that, and not their collection.
pytestmark = pytest.mark.skipif(not find_spec("tensorflow"), reason="needs TensorFlow")


def registered(name):
    return importlib.import_module("tensorflow.python.framework.op_def_registry").get(name)


@pytest.mark.parametrize("name", graph.OPS)
def test_an_op_has_the_registered_operands_attributes_and_defaults(name):
    row, definition = graph.OPS[name].ROW, registered(name)
    operands = [(arg.number_attr, arg.type_attr) for arg in definition.input_arg]
    assert [(slot.length, slot.type) for slot in row.slots] == operands
    assert list(row.results) == [arg.type_attr for arg in definition.output_arg]
    ours = {**row.attributes, **row.result_dtypes}
    theirs = {a.name: a for a in definition.attr if a.name not in row.implied_attributes}
    assert ours.keys() == theirs.keys()
    for key, attribute in theirs.items():
        has_default = ours[key] is not None and not isinstance(ours[key], type)
        assert has_default == attribute.HasField("default_value"), key
        if has_default and attribute.type == "type":
            assert ours[key] == protos.DATA_TYPES[attribute.default_value.type], key
        elif has_default:
            default = np.float32(ours[key]) if attribute.type == "float" else ours[key]
            assert default == attr_values.read_attribute(attribute.default_value), key


def test_data_types_have_their_registered_numbers():
    types = importlib.import_module("tensorflow.core.framework.types_pb2").DataType
    numbers = [types.Value(f"DT_{name.upper()}") for name in protos.DATA_TYPES]
    assert numbers == list(range(len(numbers)))


USES = {
    "tensorflow": "import tensorflow as tf; print(float(tf.reduce_sum([1.0, 2.0])))",
    "tfopt": "import sys, tfopt; print(tfopt.compile(sys.argv[1])([1.0, 2.0])[0])",
}


@pytest.mark.parametrize("order", [("tensorflow", "tfopt"), ("tfopt", "tensorflow")], ids="-".join)
def test_both_work_in_one_process(tmp_path, order):
    (tmp_path / "sum.pbtxt").write_text(pbtxt(op.Sum(fed(noise(2)), 0)))
    script = "\n".join(USES[name] for name in order * 2)
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "sum.pbtxt"])
    assert printed.split() == [b"3.0"] * 4
