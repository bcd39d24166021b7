"""A line on the terminal that says what a slow command is doing."""

import contextlib
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any

from xdsl.dialects.builtin import ModuleOp

from tfopt.transforms.passes import Pass, Watcher, watched_by

PATIENCE = 2.0  # seconds from the start of a command, in which nothing is shown

_start = time.monotonic()


def start_clock() -> None:
    global _start
    _start = time.monotonic()


@contextlib.contextmanager
def shown(activity: str, *watchers: Watcher, is_quiet: bool = False) -> Iterator[None]:
    """As `watched_by`. Meanwhile a terminal shows the activity and the pass that is running."""
    if is_quiet or not (sys.stderr and sys.stderr.isatty()):
        with watched_by(*watchers):
            yield
    else:
        with contextlib.closing(_Line(activity)) as line, watched_by(line.watch, *watchers):
            yield


class _Line:
    """A thread draws it, as a single pass can take long. It leaves nothing on the screen."""

    def __init__(self, activity: str) -> None:
        self._activity, self._step, self._is_over = activity, "", threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)
        self._thread.start()

    @contextlib.contextmanager
    def watch(self, step: Pass, _: ModuleOp) -> Iterator[None]:
        self._step = f": {step.name}"
        yield
        self._step = ""

    def close(self) -> None:
        self._is_over.set()
        self._thread.join()

    def _draw(self) -> None:
        # Even a late activity gets a moment, so that a short one does not flicker.
        if self._is_over.wait(max(_start + PATIENCE - time.monotonic(), PATIENCE / 20)):
            return
        from rich import console, live, spinner, text  # only now: that takes 50 ms

        terminal = console.Console(stderr=True, soft_wrap=True)
        wheel = spinner.Spinner("dots" if terminal.encoding.startswith("utf") else "line")

        def line() -> Any:
            seconds = time.monotonic() - _start
            wheel.text = text.Text(f"{self._activity}{self._step} ({seconds:.0f} s)")
            return wheel

        with live.Live(
            console=terminal, get_renderable=line, transient=True, redirect_stdout=False
        ):
            self._is_over.wait()
