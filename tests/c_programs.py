"""Runs an object from a C program, on any target, with a guard page against every buffer."""

import json
import math
import platform
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from support import RUNNABLE_TARGETS

import tfopt

EXAMPLES = Path(__file__).parents[1] / "examples" / "aot"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]
C_LIBRARY = {"memcpy", "memmove", "memset"}


@dataclass(frozen=True)
class Toolchain:
    target: str
    prefix: str = ""
    emulator: tuple[str, ...] = ()
    cpu: str | None = None

    def require(self):
        for tool in (f"{self.prefix}gcc", *self.emulator[:1]):
            if not shutil.which(tool):
                pytest.skip(f"{tool} is not installed")
        level = "sse2" if self.target.startswith("x86_64") else self.target
        if not self.emulator and level not in ("cpu", *RUNNABLE_TARGETS):
            pytest.skip(f"this machine cannot run {self.target}")
        if platform.system() != "Linux":
            pytest.skip("the programs are written for Linux")

    def build(self, folder, *files, flags=()):
        program, static = folder / "program", ["-static"] * bool(self.emulator)
        command = [f"{self.prefix}gcc", "-std=c99", *STRICT, "-I", folder, "-I", EXAMPLES, *flags]
        run(*command, *static, *files, "-o", program)
        return [*self.emulator, program]

    def undefined_symbols(self, path):
        return set(run(f"{self.prefix}nm", "-u", path).decode().split()) - {"U"}


HOST = Toolchain("cpu")
AARCH64 = Toolchain(
    "aarch64-linux-gnu", "aarch64-linux-gnu-", ("qemu-aarch64", "-cpu", "cortex-a53")
)
# The first has neither fused multiply-adds nor integer division.
ARM = Toolchain("arm-linux-gnueabihf", "arm-linux-gnueabihf-", ("qemu-arm", "-cpu", "cortex-a9"))
ARM_FMA = Toolchain(ARM.target, ARM.prefix, ("qemu-arm", "-cpu", "cortex-a7"), "cortex-a7")


def run(*command, input=b""):
    done = subprocess.run(list(map(str, command)), input=input, capture_output=True, timeout=300)
    assert not (done.returncode or done.stderr), (done.returncode, done.stderr.decode(), command)
    return done.stdout


# Each call reads its inputs, and writes its code and its outputs. With an argument, the program
# puts each buffer at the start of its pages instead of the end, and shares out the work.
_DRIVER = """
#define _DEFAULT_SOURCE
#include <fenv.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include "model.h"

static int at_start;

static void *guarded(size_t size) {{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (size + page - 1) / page * page;
    char *all = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room && mprotect(all + page, room, PROT_READ | PROT_WRITE)) abort();
    memset(all + page, 0xFF, room);
    return at_start ? all + page : all + page + room - size;
}}

static void backwards(void *pool, tfopt_task *task, void *context, int64_t count) {{
    (void)pool;
    for (int64_t end = count; end > 0; end -= 3) task(context, end > 3 ? end - 3 : 0, end);
    task(context, 0, 0);
}}

int main(int argc, char **argv) {{
    volatile float tiny = FLT_MIN;
    void *arena = (at_start = argc > 1, guarded(model_ARENA_BYTES));
    (void)argv;
    {declarations}
    fesetround(FE_UPWARD);
    while (getchar() != EOF) {{
        {reads}
        memset(arena, 0xFF, model_ARENA_BYTES);
        int code = at_start ? model_run_parallel(backwards, NULL, {arguments})
                            : model_run({arguments});
        if (tiny / 2 == 0 || 1 + tiny == 1) return 3;  /* the mode was not put back */
        printf("%s%c", code ? model_error(code) : "", 0);
        {writes}
    }}
    return 0;
}}
"""


def called_from_c(folder, module, *calls, toolchain=HOST, **keywords):
    """The outputs of each call in turn, or for one that fails, the message."""
    toolchain.require()
    code, header = tfopt.compile_to_object(
        module, folder / "model", toolchain.target, cpu=toolchain.cpu, **keywords
    )
    assert not (foreign := toolchain.undefined_symbols(code) - C_LIBRARY), foreign
    text = header.read_text()
    (folder / "main.c").write_text(_driver(text))
    program = toolchain.build(folder, folder / "main.c", code, "-lm", flags=["-frounding-math"])
    given = b"".join(b"".join([b"!", *(x.tobytes() for x in inputs)]) for inputs in calls)
    written = run(*program, input=given)
    assert run(*program, "at the start", input=given) == written

    results, outputs = [], re.findall(r": (\w+)(\[.*\]).* \*/\n#define model_OUTPUT", text)
    for _ in calls:
        message, _, written = written.partition(b"\0")
        arrays = []
        for dtype, shape in ((dtype, json.loads(shape)) for dtype, shape in outputs):
            arrays.append(np.frombuffer(written, dtype, math.prod(shape)).reshape(shape))
            written = written[arrays[-1].nbytes :]
        results.append(message.decode() or arrays)
    return results


def _driver(header):
    tensors = re.findall(r"#define model_(\w+)_TYPE", header)
    sizes = {name: f"sizeof(model_{name}_TYPE) * model_{name}_SIZE" for name in tensors}
    declarations = [f"model_{name}_TYPE *{name} = guarded({size});" for name, size in sizes.items()]
    state = ["state"] * ("model_state" in header)
    if state:
        declarations.append("model_state *state = guarded(sizeof *state); model_init(state);")
    inputs = {name: size for name, size in sizes.items() if name.startswith("INPUT")}
    outputs = {name: size for name, size in sizes.items() if name not in inputs}
    return _DRIVER.format(
        declarations="\n".join(declarations),
        reads="\n".join(
            f"if (fread({x}, 1, {n}, stdin) != {n}) abort();" for x, n in inputs.items()
        ),
        writes="\n".join(f"fwrite({x}, 1, {n}, stdout);" for x, n in outputs.items()),
        arguments=", ".join(["arena", *state, *tensors]),
    )
