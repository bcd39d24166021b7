"""Objects and headers from `tfopt-compile`, as C programs use them."""

import ctypes
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from c_programs import AARCH64, ARM, EXAMPLES, HOST, STRICT, called_from_c, run
from c_scenarios import SCENARIOS, SHAPES, assert_runs_from_c
from effects import module_of, read, variable
from graphs import fed, model, noise, op, pbtxt
from support import assert_close, assert_identical

import tfopt
from tfopt.backends.aot.machines import Machine
from tfopt.graph import Graph, define_op
from tfopt.tools import compile

TINY = Path(__file__).parent / "models" / "tiny"


def compiled(*arguments):
    assert compile.main(list(map(str, arguments))) == 0


def output_of(folder, source, *objects):
    HOST.require()
    (folder / "main.c").write_text(f"#include <stdio.h>\n#include <stdlib.h>\n{source}")
    return run(*HOST.build(folder, folder / "main.c", *objects)).decode().splitlines()


@pytest.mark.parametrize("toolchain", [HOST, AARCH64, ARM], ids=lambda x: x.target)
@pytest.mark.parametrize("name", SCENARIOS)
def test_c_gets_the_answers(name, toolchain, tmp_path):
    assert_runs_from_c(SCENARIOS[name], tmp_path, toolchain)


def test_the_example_with_its_pool_and_a_shared_library(tmp_path):
    HOST.require()
    compiled(SHAPES, "--batch", 1, "-o", tmp_path / "shapes", "--shared")
    sources = EXAMPLES / "classify.c", EXAMPLES / "pool.c"
    for code in ("shapes.o", "libshapes.so"):
        flags = ["-pthread", f"-Wl,-rpath,{tmp_path}"]
        alone, shared = run(
            *HOST.build(tmp_path, *sources, tmp_path / code, flags=flags)
        ).splitlines()
        assert alone == shared and alone.startswith(b"cross")
    error = ctypes.CDLL(tmp_path / "libshapes.so").shapes_error
    error.restype = ctypes.c_char_p
    assert [error(n) for n in (0, 1, -1)] == [b"no error", *[b"unknown error code"] * 2]
    exported = run("nm", "-g", "--defined-only", tmp_path / "shapes.o").split()[2::3]
    assert exported == [b"shapes_error", b"shapes_run", b"shapes_run_parallel"]
    assert run("size", tmp_path / "shapes.o").split()[7:9] == [b"0", b"0"]  # no data, no bss


def test_signatures_share_their_state_and_two_models_share_a_program(tmp_path):
    flags = "--signature", "serving_default", "--signature", "add", "--shape", "ids=2"
    compiled(TINY, *flags, "-o", tmp_path / "Tiny")
    compiled(TINY, *flags[2:4], "--no-freeze", "-o", tmp_path / "other")
    source = r"""
    #include "Tiny.h"
    #include "other.h"
    int main(void) {
        static char arena[Tiny_ARENA_BYTES + other_ARENA_BYTES] __attribute__((aligned(64)));
        Tiny_state state; other_state more;
        int32_t ids[] = {1, 3}, times = 1;
        float amount = 2, total, rows[4], last[4];
        Tiny_init(&state); other_init(&more);
        Tiny_add_run(arena, &state, &amount, &total);
        Tiny_add_run(arena, &state, &amount, &total);
        printf("%g %g\n", total, state.var_total[0]);
        more.var_kernel[1] = 50;
        other_run(arena, &more, &amount, &total);
        printf("%g\n", total);
        puts(Tiny_error(Tiny_serving_default_run(arena, &state, ids, &times, rows, last)));
        printf("%g %g\n", rows[3], last[3]);
        ids[1] = 4;
        puts(Tiny_error(Tiny_serving_default_run(arena, &state, ids, &times, rows, last)));
    }"""
    *lines, failure = output_of(tmp_path, source, tmp_path / "Tiny.o", tmp_path / "other.o")
    assert lines == ["18 18", "110", "no error", "7 5"] and "is not in [0, 4)" in failure


def test_a_variable_that_one_function_writes_is_frozen_in_none(tmp_path):
    def modules(start):
        handle, init = variable(np.float32([start]), name="v")
        write = op.AssignAddVariableOp(handle, fed(np.float32([0])))
        return {"get": module_of([read(handle)], [init]), "add": module_of([write], [init])}

    tfopt.compile_to_object(modules(1), tmp_path / "m")
    source = r"""
    #include "m.h"
    int main(void) {
        void *arena = malloc(m_ARENA_BYTES); m_state state; float x = 4;
        m_init(&state); m_add_run(arena, &state, &x); m_get_run(arena, &state, &x);
        printf("%g\n", x);
    }"""
    assert output_of(tmp_path, source, tmp_path / "m.o") == ["5"]
    with pytest.raises(tfopt.Error, match="share variable 'v', but start it at different values"):
        tfopt.compile_to_object({"a": modules(1)["add"], "b": modules(2)["add"]}, tmp_path / "m")


def test_a_saved_variable_that_another_signature_writes_is_not_frozen(tmp_path):
    writer = tfopt.load(TINY, signature="add")
    handle, _ = variable(np.float32(10), name="total")
    reader = module_of([read(handle)])
    (total,) = [x for x in writer.ops if x.name == "graph.variable" and "total" in str(x)]
    reader.body.block.insert_op_before(total.clone(), reader.body.block.first_op)
    tfopt.compile_to_object({"get": reader, "add": writer}, tmp_path / "m")
    source = r"""
    #include "m.h"
    int main(void) {
        void *arena = malloc(m_ARENA_BYTES); m_state state; float x = 4, y;
        m_init(&state); m_add_run(arena, &state, &x, &y); m_get_run(arena, &state, &x);
        printf("%g\n", x);
    }"""
    assert output_of(tmp_path, source, tmp_path / "m.o") == ["18"]


def test_batch_sizes_share_the_weights(tmp_path):
    first, second = noise(256, 96), noise(96, 200)
    x = fed(noise(24, 256), shape=(None, 256))
    module, (inputs,) = model(op.MatMul(op.Relu(op.MatMul(x, first)), second))
    code, _ = tfopt.compile_to_object(module, tmp_path / "m", batch=[1, 24])
    assert code.stat().st_size < 1.15 * (first.nbytes + second.nbytes)
    source = f"""
    #include "m.h"
    static float x[] = {{{", ".join(map(str, inputs.flat))}}}, y[m_batch24_OUTPUT0_SIZE];
    int main(void) {{
        void *arena = malloc(m_ARENA_BYTES);
        m_batch24_run(arena, x, y);
        m_batch1_run(arena, x + 23 * 256, y);
        for (int n = 0; n < m_batch24_OUTPUT0_SIZE; n++) printf("%.9g\\n", y[n]);
    }}"""
    (expected,) = tfopt.interpret(module)(inputs[[23, *range(1, 24)]])
    assert_close([np.float32(output_of(tmp_path, source, code))], [expected.ravel()])


def test_small_keeps_the_weights_at_their_size(tmp_path):
    filters = noise(3, 3, 64, 64)
    image = fed(noise(1, 16, 16, 64))
    module, _ = model(op.Conv2D(image, filters, strides=[1] * 4, padding="SAME"))
    fast, small = (
        tfopt.compile_to_object(module, tmp_path / "m", "avx2", small=small)[0].stat().st_size
        for small in (False, True)
    )
    assert small - filters.nbytes < 8000 and fast > 2 * filters.nbytes


def test_no_name_breaks_the_header(tmp_path):
    HOST.require()
    names = ['a*/b"\\', "int", "x/y", "x.y", "??/\n#error é %s {0}", ""]
    types = [f"tensor<{text}>" for text in ("i1", "2xf16", "0xui8", "2xcomplex<f32>", "f64", "i64")]
    listed = ", ".join('"' + "".join(f"\\{b:02X}" for b in name.encode()) + '"' for name in names)
    (path := tmp_path / "names.mlir").write_text(f"""
        module attributes {{tfopt.inputs = [{listed}], tfopt.outputs = [{listed}]}} {{
          func.func @main({", ".join(f"%x{n}: {type}" for n, type in enumerate(types))})
              -> ({", ".join(types)}) {{
            return {", ".join(f"%x{n}" for n in range(6))} : {", ".join(types)}
          }}
        }}""")
    compiled(path, "-o", tmp_path / "MyNet")
    puts = "".join(f"puts(MyNet_INPUT{n}_NAME);" for n in range(6))
    source = f'#include "MyNet.h"\n#include "MyNet.h"\nint main(void) {{ {puts} MyNet_error(0); }}'
    assert output_of(tmp_path, source, tmp_path / "MyNet.o") == "\n".join([*names, ""]).splitlines()
    if shutil.which("g++"):
        files = "-xc++", tmp_path / "main.c", "-xnone", tmp_path / "MyNet.o"
        run("g++", "-std=c++11", *STRICT, *files, "-o", tmp_path / "program")


def test_output_is_the_same_in_every_process_and_folder(tmp_path, monkeypatch):
    """Even where the model draws random numbers without a seed."""
    handle, _ = variable(noise(300), name="v")
    draws = [op.RandomUniform([300], dtype=np.dtype("float32")) for _ in range(2)]
    start = op.AssignVariableOp(handle, draws[0], name="start")
    y = op.AddV2(op.Mul(read(handle), noise(300)), draws[1], name="y")
    (path := tmp_path / "model.pbtxt").write_text(pbtxt(y, start))
    flags = "--outputs", "y", "--init", "start", "-o"
    compiled(path, *flags, tmp_path / "a" / "m")
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    main = "import sys, tfopt.tools.compile as c; sys.exit(c.main())"
    run(sys.executable, "-c", main, path.rename(tmp_path / "x.pbtxt"), *flags, tmp_path / "b" / "m")
    for name in ("m.o", "m.h"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_the_object_gives_the_bits_that_the_jit_does(tmp_path):
    module, inputs = model(op.Softmax(op.MatMul(fed(noise(101, 67)), noise(67, 50))))
    (results,) = called_from_c(tmp_path, module, inputs)
    assert_identical(results, tfopt.compile(module, threads=1)(*inputs))
    assert (tmp_path / "model.o").stat().st_size < 67 * 50 * 4 + 12_000


@pytest.mark.parametrize(
    ("description", "level", "has", "lacks"),
    [
        (("x86_64-linux-gnu", None, ""), "sse2", "sse2", "sse3"),
        (("x86_64-linux-gnu", "skylake-avx512", "-avx512f"), "avx2", "fma", "avx512vl"),
        (("sse2", None, "avx512vl,+avx512bw,avx512dq,bmi2"), "avx512", "avx2", "gfni"),
        (("arm-linux-gnueabihf", "cortex-a7", ""), "armv7-fma", "hwdiv-arm", "fp-armv8"),
        (("neon", None, ""), "neon", "neon", "sve"),
    ],
)
def test_the_features_choose_the_kernels(description, level, has, lacks):
    machine = Machine.described_by(*description)
    assert machine.level == level and has in machine.features and lacks not in machine.features


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", r"has shape \[\?, 24, 24, 1\]; fix it with --shape image=Ax24x24x1, or with --batch"),
        ("--batch 1 --shape imag=1x2", "did you mean 'image'"),
        ("--batch 1 --threads 0", "threads must be a positive integer"),
        ("--batch 1 -o out/my-net.o", "must be a C identifier, such as 'my_net'"),
        ("--batch 1 -o out/", "names a folder"),
        ("--batch 1 --target avx3", "did you mean 'avx2'"),
        ("--batch 1 --target sparc-sun-solaris", "no back end for 'sparc'"),
        ("--batch 1 --target aarch64-linx-gnu", "names no operating system"),
        ("--batch 1 --target sse2 --cpu cortex-a53", "'cortex-a53' is not a recognized processor"),
        ("--batch 1 --target neon --features avx2", "'.avx2' is not a recognized feature"),
        ("--batch 1 --target armv7 --features soft-float", "cannot generate code for soft-float"),
        ("--batch 1 --target armv7 --cpu cortex-r5", "needs neon"),
        ("--batch 1 --target x86_64-apple-darwin --shared", "none was found"),
        ("--batch 2000000 --target armv7", "too much for armv7"),
    ],
)
def test_a_refusal_says_why_and_writes_nothing(flags, message, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CC", raising=False)
    assert compile.main([str(SHAPES), "-o", "out/m", *flags.split()]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert re.search(message, line) and not list(tmp_path.iterdir())


def test_ops_that_need_the_executor_are_listed_by_node(tmp_path):
    x = fed(noise(5, dtype="int32"))
    module, _ = model(op.Where(op.Greater(x, 0), name="found"), op.Unique(x, name="distinct"))
    with pytest.raises(tfopt.Error, match="no graph executor") as caught:
        tfopt.compile_to_object(module, tmp_path / "m")
    assert all(x in str(caught.value) for x in ("'found' (Where)", "'distinct' (Unique)"))
    module, _ = model(op.Fill(fed(np.int32([2]), name="size"), 1.0))
    with pytest.raises(tfopt.Error, match="--bind size=VALUE"):
        tfopt.compile_to_object(module, tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_every_open_shape_and_string_is_named(tmp_path):
    g = Graph()
    x, y = g.placeholder("x", "float32", (None, 3, None)), g.placeholder("y", "float32", None)
    module = g.module({"sum": x + y, "label": g.constant("a")})
    with pytest.raises(tfopt.Error, match=r"with --shape x=Ax3xB --shape y=AxBxC$"):
        tfopt.compile_to_object(module, tmp_path / "m")
    with pytest.raises(tfopt.Error, match="strings cannot be compiled: 'label:0'"):
        tfopt.compile_to_object(module, tmp_path / "m", shapes={"x": np.array([1, 3, 1]), "y": ()})


def test_no_name_or_label_displaces_a_function(own_ops, tmp_path):
    def applying(name, shape=(2,)):
        g = Graph()
        return g.module({"y": g.op(name, g.placeholder("x", "float32", shape))})

    assert (
        b"llvm_run" in tfopt.compile_to_object(applying("Neg"), tmp_path / "llvm")[0].read_bytes()
    )
    modules = {"a": applying("Neg", (None,)), "a_batch1": applying("Abs")}
    with pytest.raises(tfopt.Error, match="two functions would have the label 'a_batch1'"):
        tfopt.compile_to_object(modules, tmp_path / "m", batch=(1, 2))
    facts = {"c_function": "fft_run", "c_arguments": lambda x, y: [x, y]}
    mine = define_op("Mine", "x: float32 -> y: float32", tuple, **facts)
    with pytest.raises(tfopt.Error, match="calls a C function fft_run, which the object defines"):
        tfopt.compile_to_object(applying(mine), tmp_path / "fft")
