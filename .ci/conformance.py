"""Keep the cases of ../shared that pass, passing. `refresh` rewrites the list of them."""

import argparse
import re
import subprocess
import sys
import textwrap
import tomllib
from collections import defaultdict
from pathlib import Path

SHARED = Path("../shared")
PASSING = Path(__file__).with_name("passing.toml")
MODES = ("compile", "interpret", "text")
HEADER = """\
# The cases of ../shared that pass, by mode and folder. "*" is all of them, less any "-name".
# Written by `python .ci/conformance.py refresh`.
"""


def all_cases() -> dict[str, set[str]]:
    folders = defaultdict(set)
    for path in sorted(SHARED.glob("*/**/case.json")):
        folders[path.parent.parent.relative_to(SHARED).as_posix()].add(path.parent.name)
    return folders


def command(mode: str, jobs: int, folders: list[Path]) -> list[str | Path]:
    return [sys.executable, SHARED / "conformance.py", f"--mode={mode}", f"--jobs={jobs}", *folders]


def abbreviate(passed: set[str], cases: set[str]) -> list[str]:
    return min(sorted(passed), ["*", *(f"-{name}" for name in sorted(cases - passed))], key=len)


def expand(words: list[str], cases: set[str]) -> set[str]:
    return cases - {word[1:] for word in words} if "*" in words else set(words)


def check(jobs: int) -> int:
    cases, status = all_cases(), 0
    for mode, listed in tomllib.loads(PASSING.read_text()).items():
        folders = [
            SHARED / folder / name
            for folder, words in listed.items()
            for name in sorted(expand(words.split(), cases[folder]))
        ]
        status |= subprocess.run(command(mode, jobs, folders)).returncode
    return status


def failures(mode: str, jobs: int, folders: list[Path]) -> set[str]:
    """Each as "ops/Abs_f32": its name, after the last part of its folder's."""
    report = subprocess.run(command(mode, jobs, folders), stdout=subprocess.PIPE, text=True).stdout
    if not (summary := re.search(rf"^{mode}: \d+ passed.*", report, re.MULTILINE)):
        sys.exit(f"the run in mode {mode} did not finish")
    print(summary[0], flush=True)
    return set(re.findall(r"^FAIL (\S+):", report, re.MULTILINE))


def refresh(jobs: int) -> int:
    cases, lines = all_cases(), [HEADER.rstrip()]
    for mode in MODES:
        failed = failures(mode, jobs, [SHARED / folder for folder in cases])
        lines += ["", f"[{mode}]"]
        for folder, names in cases.items():
            passed = {name for name in names if f"{Path(folder).name}/{name}" not in failed}
            text = textwrap.fill(" ".join(abbreviate(passed, names)), 100, break_on_hyphens=False)
            if text:
                quoted = f'"""\n{text}\n"""' if len(text) > 70 else f'"{text}"'
                lines.append(f'"{folder}" = {quoted}')
    PASSING.write_text("\n".join(lines) + "\n")
    return 0


if __name__ == "__main__":
    actions = {"check": check, "refresh": refresh}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=actions)
    parser.add_argument("--jobs", type=int, default=2)
    flags = parser.parse_args()
    sys.exit(actions[flags.action](flags.jobs))
