# ruff: noqa: F821 (lit defines `config` and `lit_config`)
"""`lit filecheck` runs these tests, and so does `pytest`."""

import os
import sys
from pathlib import Path

import lit.formats

config.name = "tfopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".pbtxt"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = lit_config.params.get("scratch", config.test_source_root)

# The tools are those of the environment that runs lit, whether or not it is activated.
tools = str(Path(sys.executable).parent)
quick = lit_config.params.get("tools", tools)  # see tests/warm.py
config.environment["PATH"] = os.pathsep.join([quick, tools, config.environment["PATH"]])
config.environment |= {k: v for k, v in os.environ.items() if k.startswith("PYTHON")}
config.environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or each RUN line compiles the source
config.environment["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, and the tests share the cores
config.environment["TFOPT_CACHE_MB"] = "0"  # never the user's cache

config.substitutions += [
    ("%python", f'"{sys.executable}"'),
    ("%{without-comments}", "grep -v -e '^ *//' -e '^$'"),
]
