"""Runs each test in filecheck/ under lit."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[1] / "filecheck"
LIT = Path(sys.executable).with_name("lit")
FILES = sorted(
    path.relative_to(SUITE).as_posix()
    for path in SUITE.rglob("*")
    if path.suffix in (".mlir", ".pbtxt") and "Output" not in path.relative_to(SUITE).parts
)


@pytest.fixture(scope="session")
def tools():
    """A folder with a quick `tfopt`. Its path is short, as a socket's must be."""
    with tempfile.TemporaryDirectory() as folder:
        script, address = str(Path(__file__).with_name("warm.py")), f"{folder}/socket"
        call = shlex.join([sys.executable, "-S", script, "call", address])
        Path(folder, "tfopt").write_text(f'#!/bin/sh\nexec {call} "$@"\n')
        Path(folder, "tfopt").chmod(0o700)
        command = [sys.executable, script, "serve", address]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout.readline() == b"ready\n"
                yield folder
            finally:
                server.kill()


@pytest.mark.parametrize("file", FILES)
def test_filecheck(file, tmp_path, tools):
    params = f"--param=scratch={tmp_path}", f"--param=tools={tools}"
    command = [LIT, "--verbose", "--workers=1", *params, SUITE / file]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode:
        pytest.fail(run.stdout, pytrace=False)
