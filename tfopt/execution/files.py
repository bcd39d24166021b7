"""A model that `compile` was given by its path, and loads only if the cache cannot serve it.

The cache has an entry for the model, with its signature and the first values of its variables, and
one for each set of shapes, which names the image to run.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tfopt import lazy
from tfopt.errors import require, within
from tfopt.execution.direct import Direct, Runner
from tfopt.execution.program import Program
from tfopt.execution.settings import Settings
from tfopt.execution.variables import State, Variables
from tfopt.runtime import keys
from tfopt.runtime.cache import Cache, Entry, to_facts, to_signature
from tfopt.runtime.executable import Executable
from tfopt.runtime.signature import Shape

if TYPE_CHECKING:
    from tfopt.execution.model import Model

base = lazy.Module("tfopt.dialects.base")
custom_calls = lazy.Module("tfopt.semantics.custom_calls")
files = lazy.Module("tfopt.formats.files")
models = lazy.Module("tfopt.execution.model")


class ModelFile:
    def __init__(
        self, path: Path, load_options: Mapping[str, Any], settings: Settings, cache: Cache
    ) -> None:
        self._path, self._source = path.absolute(), str(path)
        self._load_options, self._settings, self._cache = load_options, settings, cache
        self._key = self._present_key()
        self._state, self._host_ops = State(), set[str]()
        self._model: Model | None = None
        self._prepared: Direct | None = None
        self._first_variables = set[str]()  # code that needs others cannot start a process

    def program(self) -> Program:
        if self._key and (entry := self._cache.read(self._key)):
            signature, frozen = to_signature(entry.facts[0]), entry.facts[1]
            self._state.arrays.update(entry.arrays)
        else:
            model = self._load(self._source)
            signature, frozen = model.signature, model.frozen
            if self._key and model.starts_alike and self._is_unchanged():
                facts = to_facts(signature), frozen
                self._cache.write(self._key, Entry(facts, dict(self._state.arrays)))
            else:
                self._key = None
        self._first_variables.update(self._state.arrays)
        if all(port.is_static for port in signature.inputs):
            key = self._key_for(port.shape for port in signature.inputs)
            self._prepared = self._recall(key) or self._record(key, self._loaded().prepare())
        variables = Variables(self._state, frozen)
        return Program(signature, self._runner_for, variables, self._source, self._host_ops)

    def _runner_for(self, arrays: Sequence[np.ndarray]) -> Runner:
        key = self._key_for(array.shape for array in arrays)
        if direct := self._prepared or self._recall(key):
            return direct
        self._record(key, runner := self._loaded().runner_for(arrays))
        return runner

    def _key_for(self, shapes: Iterable[Shape]) -> str | None:
        return self._key and self._cache.key(self._key, list(shapes))

    def _recall(self, key: str | None) -> Direct | None:
        if not (key and (entry := self._cache.read(key))):
            return None
        image_key, variables = entry.facts
        if not (image := self._cache.read_image(image_key)):
            return None
        executable = Executable(image, self._settings.threads, image_key)
        return Direct(
            executable, variables, self._state, self._source, lambda x: self._loaded().run(x)
        )

    def _record(self, key: str | None, runner: Runner | None) -> Direct | None:
        if not isinstance(runner, Direct):
            return None
        if key and runner.executable.key and self._first_variables.issuperset(runner.variables):
            self._cache.write(key, Entry((runner.executable.key, runner.variables), {}))
        return runner

    def _loaded(self) -> "Model":
        with self._state.lock:
            return self._model or self._load(self._path, is_late=True)

    def _load(self, path: Path | str, is_late: bool = False) -> "Model":
        """A late load comes after the cache has spoken for the file, which must be the same."""
        try:
            module = files.load(path, **self._load_options)
        finally:
            with within(self._source):
                cause = "it has changed since it was compiled; compile it again"
                require(not is_late or self._is_unchanged(), cause)
        if custom_calls.has_users_code(module):  # which the key does not cover
            self._key = None
        module.location = base.named(self._source)
        self._model = model = models.Model(module, self._settings, self._state, self._host_ops)
        return model

    def _is_unchanged(self) -> bool:
        return self._present_key() == self._key

    def _present_key(self) -> str | None:
        contents = keys.of_model(self._path)
        return contents and self._settings.key(contents, self._load_options)
