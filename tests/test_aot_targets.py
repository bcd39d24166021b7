"""Objects for other machines: run under qemu where they are ELF, and otherwise inspected."""

import os
import shutil
import sys
import tomllib

import numpy as np
import pytest
import test_elementwise
import test_kernels
import ulp
from c_programs import AARCH64, ARM, ARM_FMA, EXAMPLES, HOST, Toolchain, called_from_c, run
from c_scenarios import SCENARIOS, SHAPES, assert_runs_from_c
from graphs import fed, model, noise, op
from llvmlite import binding
from support import assert_close, random_array
from tables import REALS, batch, conversions, edge_values

import tfopt
from tfopt.dialects.types import Spec

pytestmark = pytest.mark.cross

X86 = [Toolchain("x86_64-linux-gnu"), Toolchain("avx2"), Toolchain("avx512")]


def on(*toolchains):
    return pytest.mark.parametrize("toolchain", toolchains, ids=lambda x: x.cpu or x.target)


def assert_agrees_from_c(folder, toolchain, module, inputs, compare=assert_close, **keywords):
    (results,) = called_from_c(folder, module, inputs, toolchain=toolchain, **keywords)
    compare(results, tfopt.interpret(module)(*inputs))


@on(ARM_FMA, *X86)
@pytest.mark.parametrize("name", SCENARIOS)
def test_c_gets_the_answers(name, toolchain, tmp_path):
    assert_runs_from_c(SCENARIOS[name], tmp_path, toolchain)


def winograd():
    yield op.Conv2D(fed(noise(1, 14, 14, 64)), noise(3, 3, 64, 64), **test_kernels.window())


@on(HOST, AARCH64, ARM)
@pytest.mark.parametrize("family", [*test_kernels.FAMILIES, test_kernels.other_dtypes, winograd])
def test_kernels_agree_and_stay_within_their_buffers(family, toolchain, tmp_path):
    assert_agrees_from_c(tmp_path, toolchain, *model(*family()))


@pytest.mark.parametrize("dtype", ["i1", "i8", "f8"])
def test_32_bit_arithmetic_on_edge_values(dtype, tmp_path):
    module, inputs = test_elementwise.table(np.dtype(dtype))
    compare = test_elementwise.assert_identical_if_flushed
    assert_agrees_from_c(tmp_path, ARM, module, inputs, compare, numerics="exact")


@pytest.mark.parametrize("dtype", ["i8", "u8", "f4", "f8"])
def test_32_bit_conversions(dtype, tmp_path):
    x = edge_values(np.dtype(dtype))
    compare = test_elementwise.assert_identical_if_flushed
    assert_agrees_from_c(tmp_path, ARM, conversions(x, REALS), [x], compare)


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8"])
def test_32_bit_division_at_every_magnitude(dtype, tmp_path):
    generator, info = np.random.default_rng(0), np.iinfo(dtype)
    inputs = generator.integers(info.min, info.max, (2, 20_001), dtype, endpoint=True)
    inputs >>= generator.integers(0, info.bits, inputs.shape, dtype)
    spec = Spec(inputs.dtype, inputs[0].shape)
    module = batch(inputs, [(f"stablehlo.{name} %x, %y", spec) for name in ("divide", "remainder")])
    assert_agrees_from_c(tmp_path, ARM, module, inputs)


@on(AARCH64, ARM)
@pytest.mark.parametrize(
    ("name", "type"),
    [
        *((name, "f32") for name in ("exponential", "log", "tanh", "sine", "power")),
        ("lgamma", "f64"),
    ],
)
def test_functions_keep_their_bounds(name, type, toolchain, tmp_path):
    (function,) = [function for function in ulp.FUNCTIONS if function.name == name]
    trial = ulp.Trial(function, type, samples=3000)
    module = ulp.module_of(function.op, len(trial.inputs), type, trial.inputs[0].size)
    ((results,),) = called_from_c(tmp_path, module, trial.inputs, toolchain=toolchain)
    assert trial.worst(results)[0] <= function.bounds[type == "f64"]


@pytest.mark.parametrize(
    ("triple", "magic", "data", "symbol"),
    [
        ("x86_64-apple-macosx11", b"\xcf\xfa\xed\xfe\x07", b"__const", b"_m_run_parallel\0"),
        ("arm64-apple-darwin", b"\xcf\xfa\xed\xfe\x0c", b"__const", b"_m_run_parallel\0"),
        ("x86_64-pc-windows-msvc", b"\x64\x86", b".rdata", b"\0m_run_parallel\0"),
        ("aarch64-pc-windows-msvc", b"\x64\xaa", b".rdata", b"\0m_run_parallel\0"),
    ],
)
def test_mach_o_and_coff_hold_the_functions_and_aligned_weights(
    triple, magic, data, symbol, tmp_path
):
    weights = random_array([999])
    module, _ = model(op.Tanh(op.Mul(fed(weights), weights)))
    code = tfopt.compile_to_object(module, tmp_path / "m", triple)[0].read_bytes()
    assert code.startswith(magic) and symbol in code
    sections = [(x.name(), x.data()) for x in binding.ObjectFileRef.from_data(code).sections()]
    places = [(name, x.find(weights.tobytes())) for name, x in sections if weights.tobytes() in x]
    assert [(name, place % 64) for name, place in places] == [(data, 0)]


def test_a_cross_linker_makes_the_shared_library(tmp_path):
    AARCH64.require()
    module, _ = model(op.Neg(fed(noise(3))))
    *_, library = tfopt.compile_to_object(module, tmp_path / "m", AARCH64.target, shared=True)
    assert b" T m_run\n" in run(f"{AARCH64.prefix}nm", "-D", library)


@pytest.mark.parametrize("features", ["", "+v"])
def test_a_package_adds_a_back_end(features, tmp_path, monkeypatch):
    emulator = "qemu-riscv64", "-cpu", "rv64,v=true,vext_spec=v1.0" if features else "rv64"
    (toolchain := Toolchain("riscv64-linux-gnu", "riscv64-linux-gnu-", emulator)).require()
    # What installing it would leave.
    package = EXAMPLES.with_name("riscv_backend")
    points = tomllib.loads((package / "pyproject.toml").read_text())["project"]["entry-points"]
    (about := tmp_path / "tfopt_riscv-0.1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: tfopt-riscv\n")
    lines = (f"[{group}]\n{k} = {v}\n" for group in points for k, v in points[group].items())
    (about / "entry_points.txt").write_text("".join(lines))
    shutil.copy(package / "tfopt_riscv.py", tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    main = "import sys, tfopt.tools.compile as c; sys.exit(c.main())"
    flags = "--target", toolchain.target, f"--features={features}", "--batch", 1
    run(sys.executable, "-c", main, SHAPES, *flags, "-o", tmp_path / "shapes")
    assert (',v"' in (tmp_path / "shapes.h").read_text()) == bool(features)
    files = EXAMPLES / "classify.c", EXAMPLES / "pool.c", tmp_path / "shapes.o"
    printed = run(*toolchain.build(tmp_path, *files, flags=["-pthread"]))
    assert printed.split()[::2] == [b"cross", b"cross"]
