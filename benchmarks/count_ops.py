"""How many ops tfopt leaves in frozen graphs, beside what Grappler leaves.

    python benchmarks/count_ops.py FOLDER [--numerics default] [--verbose]

FOLDER holds a folder for each graph. In that, case.json names the file (`model`), its `inputs` and
`outputs`, and counts by type the nodes that Grappler leaves (`grappler.after`).
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import tfopt

FREE = {"Const", "Identity", "IdentityN", "NoOp", "Placeholder", "Snapshot"}  # they compute nothing


def counted(op_types: Iterable[str]) -> Counter[str]:
    return Counter(op_type for op_type in op_types if op_type not in FREE)


def left_by_tfopt(folder: Path, case: dict, numerics: str) -> Counter[str]:
    """The nodes of the exported GraphDef, with those of its functions."""
    module = tfopt.load(folder / case["model"], inputs=case["inputs"], outputs=case["outputs"])
    with tempfile.TemporaryDirectory() as scratch:
        saved = Path(scratch, "optimized.pbtxt")
        tfopt.save(tfopt.optimize(module, case.get("options"), numerics), saved)
        return counted(re.findall(r'^\s*op: "(\w+)"', saved.read_text(), re.MULTILINE))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--numerics", default="default")
    parser.add_argument("--verbose", action="store_true", help="list the ops that are left")
    args = parser.parse_args()
    our_total = their_total = 0
    print(f"{'graph':24}{'tfopt':>8}{'Grappler':>10}")
    for path in sorted(args.folder.glob("*/case.json")):
        case = json.loads(path.read_text())
        if "grappler" not in case or not (path.parent / case["model"]).is_file():  # a SavedModel
            continue
        ours = left_by_tfopt(path.parent, case, args.numerics)
        theirs = counted(Counter(case["grappler"]["after"]).elements())
        our_total, their_total = our_total + ours.total(), their_total + theirs.total()
        print(f"{path.parent.name:24}{ours.total():8}{theirs.total():10}")
        if args.verbose:
            print("   ", ", ".join(f"{count} {name}" for name, count in ours.most_common()))
    if not their_total:
        parser.error(f"{args.folder} has no graph with Grappler's counts")
    print(f"{'total':24}{our_total:8}{their_total:10}  {our_total / their_total - 1:+.1%}")


if __name__ == "__main__":
    main()
