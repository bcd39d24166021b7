"""Runs each test in filecheck/ under lit."""

import subprocess
import sys
from pathlib import Path

import pytest

SUITE = Path(__file__).parents[1] / "filecheck"
LIT = Path(sys.executable).with_name("lit")
FILES = sorted(
    path.relative_to(SUITE).as_posix()
    for path in SUITE.rglob("*")
    if path.suffix in (".mlir", ".pbtxt") and "Output" not in path.relative_to(SUITE).parts
)


@pytest.mark.parametrize("file", FILES)
def test_filecheck(file, tmp_path):
    command = [LIT, "--verbose", "--workers=1", f"--param=scratch={tmp_path}", SUITE / file]
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode:
        pytest.fail(run.stdout, pytrace=False)
