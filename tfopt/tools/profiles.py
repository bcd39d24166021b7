"""What `tfopt-run --profile` prints, and what `--trace` writes."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from tfopt.execution.profiling import Profile, Span

_MOST_OPS, _MOST_NODES = 4, 2  # in the title of a kernel; a trace has them all beside it


def table(profile: Profile) -> Iterator[str]:
    """The kernels, the slowest first."""
    kernels = sorted(profile.kernels, key=lambda kernel: -kernel.seconds)
    total = sum(kernel.seconds for kernel in kernels)

    def row(seconds: float, runs: int, flops: int, size: int, what: str) -> str:
        rates = "".join(f"{_ratio(amount / 1e9, seconds):9.1f}" for amount in (flops, size))
        return f"{seconds * 1e6:10.1f}{_ratio(seconds, total):7.1%}{runs:7}{rates}  {what}"

    yield f"{'us':>10}{'share':>7}{'runs':>7}{'GFLOP/s':>9}{'GB/s':>9}  kernel: nodes"
    for k in kernels:
        yield row(k.seconds, k.runs, k.flops, k.bytes, _title(k.ops, k.nodes))
    sums = (sum(getattr(k, column) for k in kernels) for column in ("runs", "flops", "bytes"))
    yield row(total, *sums, what=f"all {len(kernels)} kernel(s), each at its fastest")
    outside = profile.seconds - sum(span.length for span in profile.spans) / 1e9
    yield (
        f"The fastest of {profile.calls} calls took {profile.seconds * 1e6:.1f} us, "
        f"of which {outside * 1e6:.1f} us were outside kernels."
    )
    if profile.host_ops:
        yield f"That includes the host ops, which are not timed: {', '.join(profile.host_ops)}."


def trace(profile: Profile) -> str:
    """The fastest call, in Chrome's trace event format, whose unit is the microsecond."""
    whole = {"name": "call", "ts": 0, "dur": round(profile.seconds * 1e6, 3)}
    events = [whole | {"args": {"host ops": ", ".join(profile.host_ops)}}]
    events += map(_event, profile.spans)
    track = {"pid": 1, "tid": 1}
    process = {"ph": "M", "name": "process_name", "args": {"name": "tfopt"}, **track}
    slices = [event | track | {"ph": "X"} for event in events]
    return json.dumps({"displayTimeUnit": "ns", "traceEvents": [process, *slices]})


def _event(span: Span) -> dict[str, Any]:
    site = span.site
    facts = {
        "nodes": ", ".join(site.nodes),
        "ops": ", ".join(site.ops),
        "buffers": ", ".join(map(str, site.buffers)),
        "runs": span.runs,
        "GFLOP/s": round(_ratio(span.runs * site.flops, span.length), 2),
        "GB/s": round(_ratio(span.runs * site.bytes, span.length), 2),
    }
    name = _title(site.ops, site.nodes[:1]) + f" ({span.runs} runs)" * (span.runs > 1)
    return {"name": name, "ts": span.start / 1e3, "dur": span.length / 1e3, "args": facts}


def _title(ops: Sequence[str], nodes: Sequence[str]) -> str:
    names = [name if name.isprintable() else repr(name) for name in nodes]
    work = _few(ops, _MOST_OPS, "+")
    return f"{work}: {_few(names, _MOST_NODES, ', ')}" if names else work


def _few(words: Sequence[str], most: int, separator: str) -> str:
    return separator.join([*words[:most], *["..."] * (len(words) > most)])


def _ratio(amount: float, whole: float) -> float:
    return amount / whole if whole else 0
