"""Damaged files. Reading one must give a result, or a `tfopt.Error` that names the file."""

import argparse
import contextlib
import functools
import io
import os
import tempfile
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from google.protobuf import text_format
from xdsl.dialects.builtin import ModuleOp

import tfopt
from fuzzing.campaign import Finding, Trial, tally
from fuzzing.files import checkpoints, messages, nodes, originals, raw, tokens, uses
from tfopt import limits
from tfopt.formats import mlir, protos

_SHARING = 50  # seeds in a row damage the same original, which takes longer to make than to read
ENVIRONMENT = {limits.BYTES.variable: str(2**24)}  # so that a damaged size cannot fill the machine
_INDEX, _DATA = "variables/variables.index", "variables/variables.data-00000-of-00001"

Files = dict[str, bytes]


class Sample(NamedTuple):
    files: Files
    name: str  # of the file or the folder to open
    load: Callable[[Path], ModuleOp | None] = tfopt.load


Damage = Callable[[Random], Sample]


def _mlir(make: Callable[..., str], random: Random, **options: str) -> Damage:
    text = make(random, **options)
    return lambda random: Sample({"model.mlir": _damaged_text(random, text)}, "model.mlir")


def _damaged_text(random: Random, text: str) -> bytes:
    if random.random() < 0.07:
        return raw.damaged(random, text.encode())
    new = text
    while new == text or random.random() < 0.1:
        new = tokens.damaged(random, new)
    return new.encode()


def _damaged_message(random: Random, kind: Any, data: bytes, as_text: bool) -> bytes:
    message = kind.FromString(data)
    if random.random() < 0.12:
        text = text_format.MessageToString(message) if as_text else None
        return _damaged_text(random, text) if text else raw.damaged(random, data)
    for _ in range(random.choice([1, 1, 1, 1, 1, 2, 3])):
        messages.damage(random, message)
    return text_format.MessageToString(message).encode() if as_text else message.SerializeToString()


def _graphdef(random: Random, name: str) -> Damage:
    data, as_text = originals.graphdef(random), name.endswith("txt")
    return lambda r: Sample({name: _damaged_message(r, protos.GraphDef, data, as_text)}, name)


def _node(_: Random) -> Damage:
    def damage(random: Random) -> Sample:
        proto = nodes.graph_def(random)
        if random.random() < 0.3:
            messages.damage(random, proto.node[-1])
        return Sample({"model.pb": proto.SerializeToString()}, "model.pb")

    return damage


def _original_model(random: Random) -> tuple[Files, str, Any]:
    """A SavedModel's files, the name of the one that has its graph, and that one's message."""
    folder = random.choice(originals.SAVED_MODELS)
    whole = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*.*")}
    name = next(name for name in whole if name.startswith("saved_model"))
    if name.endswith("txt"):
        return whole, name, text_format.Parse(whole[name], protos.SavedModel())
    return whole, name, protos.SavedModel.FromString(whole[name])


def _saved_model(random: Random) -> Damage:
    whole, name, model = _original_model(random)
    as_text, data = name.endswith("txt"), model.SerializeToString()

    def damage(random: Random) -> Sample:
        files = dict(whole)
        if random.random() < 0.25:
            files[_INDEX], files[_DATA] = checkpoints.damaged(random, files[_INDEX], files[_DATA])
        else:
            files[name] = _damaged_message(random, protos.SavedModel, data, as_text)
        return Sample({f"model/{name}": data for name, data in files.items()}, "model")

    return damage


def _meta_graph(random: Random) -> Damage:
    whole, _, model = _original_model(random)
    checkpoint = {f"model{Path(name).suffix}": whole[name] for name in (_INDEX, _DATA)}
    data = model.meta_graphs[0].SerializeToString()

    def damage(random: Random) -> Sample:
        meta = _damaged_message(random, protos.MetaGraphDef, data, as_text=random.random() < 0.1)
        return Sample(checkpoint | {"model.meta": meta}, "model.meta")

    return damage


def _checkpoint(_: Random) -> Damage:
    def damage(random: Random) -> Sample:
        files = zip(
            (_INDEX, _DATA), checkpoints.damaged(random, *checkpoints.written()), strict=True
        )
        return Sample(dict(files), _INDEX.removesuffix(".index"), checkpoints.read)

    return damage


# Each kind of file, with its share of the seeds.
KINDS: dict[str, tuple[int, Callable[[Random], Damage]]] = {
    "pb": (12, functools.partial(_graphdef, name="model.pb")),
    "pbtxt": (3, functools.partial(_graphdef, name="model.pbtxt")),
    "node": (10, _node),
    "saved-model": (3, _saved_model),
    "meta": (2, _meta_graph),
    "checkpoint": (5, _checkpoint),
    "mlir": (14, functools.partial(_mlir, originals.text)),
    "generic-mlir": (7, functools.partial(_mlir, originals.generic)),
    "hlo": (3, functools.partial(_mlir, originals.lowered, stage="hlo")),
    "loop": (2, functools.partial(_mlir, originals.lowered, stage="loop")),
    "llvm": (1, functools.partial(_mlir, originals.lowered, stage="llvm")),
}


@functools.lru_cache(4)
def _damage(kind: str, number: int) -> Damage:
    return KINDS[kind][1](Random(number))


def kind_of(seed: int) -> str:
    weights = [weight for weight, _ in KINDS.values()]
    return Random(f"kind {seed // _SHARING}").choices(list(KINDS), weights)[0]


def generate(seed: int, kind: str) -> Sample:
    return _damage(kind, seed // _SHARING)(Random(seed))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--kind", choices=KINDS, help="damage only this kind of file")
    parser.add_argument("--thorough", action="store_true", help="do more with all that loads")


def trial(arguments: argparse.Namespace) -> Trial:
    os.environ.update(ENVIRONMENT)
    return functools.partial(check, kind=arguments.kind, is_thorough=arguments.thorough)


def check(seed: int, kind: str | None = None, is_thorough: bool = False) -> Finding | None:
    sample, random = generate(seed, kind := kind or kind_of(seed)), Random(f"use {seed}")
    tally[f"{kind} files"] += 1
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="error", category=RuntimeWarning),
        contextlib.redirect_stdout(io.StringIO()),  # a graph may print
        contextlib.redirect_stderr(io.StringIO()),
    ):
        write(sample, Path(folder))
        path = Path(folder, sample.name)
        try:
            loaded = sample.load(path)
            tally[f"{kind} files that load"] += 1
            if loaded is not None:
                uses.some(random, loaded, is_thorough)
        except Exception as error:
            is_clear = isinstance(error, tfopt.Error) and str(path) in str(error)
            if fault := _hidden_by(error) if is_clear else error:
                return Finding("".join(traceback.format_exception(fault, limit=-8)), sample.files)
    return None


def _hidden_by(error: Exception) -> BaseException | None:
    """The MLIR reader takes many an exception for bad syntax. None may come from our dialects."""
    cause = error.__context__
    if type(cause) not in (ValueError, TypeError, KeyError, IndexError, AssertionError):
        return None
    assert cause
    *_, (frame, _) = traceback.walk_tb(cause.__traceback__)
    is_ours = frame.f_globals["__name__"].startswith(("tfopt.dialects", "tfopt.formats.mlir"))
    *_, (catcher, _) = traceback.walk_tb(error.__traceback__)
    return cause if is_ours and catcher.f_code is mlir.parse.__code__ else None


def write(sample: Sample, folder: Path) -> None:
    for name, data in sample.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
