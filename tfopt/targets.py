"""What a machine is like, as far as scheduling and code generation care."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path

from tfopt.errors import Error, unknown

KIB = 1024
CACHE_LINE = 64
HOST = "cpu"


@dataclass(frozen=True)
class Target:
    architecture: str  # the first part of an LLVM triple
    cpu: str  # LLVM's name for it
    features: tuple[str, ...]  # LLVM's names: "+avx2"
    vector_bytes: int
    vector_registers: int
    has_fma: bool = True
    has_rounding: bool = True  # instructions for floor, ceil and round
    l1_bytes: int = 32 * KIB
    l1_ways: int = 8
    l2_bytes: int = 512 * KIB

    def lanes(self, itemsize: int) -> int:
        return self.vector_bytes // itemsize


_AVX2 = ("+avx2", "+fma", "+bmi2")
_AVX512 = (*_AVX2, "+avx512f", "+avx512vl", "+avx512bw", "+avx512dq")

# Best first within an architecture: the host is described by the first one that it can run.
TARGETS = {
    "avx512": Target("x86_64", "x86-64-v4", _AVX512, 64, 32, l2_bytes=1024 * KIB),
    "avx2": Target("x86_64", "x86-64-v3", _AVX2, 32, 16),
    "sse2": Target("x86_64", "x86-64", (), 16, 16, has_fma=False, has_rounding=False),
    "neon": Target("aarch64", "generic", (), 16, 32, l1_bytes=64 * KIB, l1_ways=4),
}


def named(name: str) -> Target:
    """One of `TARGETS`, or this machine for "cpu"."""
    if name == HOST:
        return host()
    if not isinstance(name, str) or name not in TARGETS:
        raise unknown("target", name, [HOST, *TARGETS])
    return TARGETS[name]


@functools.cache
def host() -> Target:
    cpu, features = _host_processor()[1:]
    for target in TARGETS.values():
        if runs_here(target):
            return replace(target, cpu=cpu, features=features, **host_caches())
    raise Error(f"there is no back end for this machine's processor ({cpu})")


def runs_here(target: Target) -> bool:
    architecture, _, features = _host_processor()
    return target.architecture == architecture and set(target.features) <= set(features)


@functools.cache
def _host_processor() -> tuple[str, str, tuple[str, ...]]:
    from llvmlite import binding

    architecture = binding.get_process_triple().split("-")[0].replace("arm64", "aarch64")
    features = tuple(binding.get_host_cpu_features().flatten().split(","))
    return architecture, binding.get_host_cpu_name(), features


def host_caches() -> dict[str, int]:
    """The sizes that Linux reports. Elsewhere the typical ones in `TARGETS` stand."""
    caches = Path("/sys/devices/system/cpu/cpu0/cache")
    files = {
        "l1_bytes": "index0/size",
        "l1_ways": "index0/ways_of_associativity",
        "l2_bytes": "index2/size",
    }
    try:
        texts = {field: (caches / file).read_text().strip() for field, file in files.items()}
        sizes = {f: int(t[:-1]) * KIB if t.endswith("K") else int(t) for f, t in texts.items()}
    except (OSError, ValueError):
        return {}
    return sizes if all(sizes.values()) else {}
