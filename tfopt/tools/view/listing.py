"""The IR as lines of text for a person to compare."""

import difflib
import io
from collections import Counter
from collections.abc import Sequence

from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Attribute, SSAValue
from xdsl.printer import Printer

from tfopt.dialects.elements import Elements

_MOST_ELEMENTS = 8
_LONGEST_ATTRIBUTE = 200


class _Brief(Printer):
    """It leaves out the weights."""

    def print_attribute(self, attribute: Attribute) -> None:
        is_literal = isinstance(attribute, Elements)
        if is_literal and not attribute.is_splat and attribute.array.size > _MOST_ELEMENTS:
            self.print_string(f"dense<...> : {attribute.type}")
        else:
            super().print_attribute(attribute)


def brief(attribute: Attribute) -> str:
    _Brief(stream := io.StringIO()).print_attribute(attribute)
    text = stream.getvalue()
    return text[:_LONGEST_ATTRIBUTE] + "..." * (len(text) > _LONGEST_ATTRIBUTE)


class Lister(_Brief):
    """A value keeps its name from one listing to the next, so only what changed differs."""

    def __init__(self) -> None:
        super().__init__()
        self._names, self._earlier = dict[SSAValue, str](), dict[SSAValue, str]()
        self._counts = Counter[str]()

    def lines(self, module: ModuleOp) -> list[str]:
        self._names, self._earlier = {}, self._names
        super().__init__(stream := io.StringIO())
        self.print_op(module)
        return stream.getvalue().split("\n")

    def print_ssa_value(self, value: SSAValue) -> str:
        name = self._names.get(value) or self._earlier.get(value) or self._fresh(value.name_hint)
        self._names[value] = name
        self.print_string(f"%{name}")
        return name

    def _fresh(self, hint: str | None) -> str:
        count = self._counts[hint or ""]
        self._counts[hint or ""] += 1
        return f"{hint}_{count}".removesuffix("_0") if hint else str(count)


def differences(old: Sequence[int], new: Sequence[int]) -> tuple[list[int], list[int]]:
    """The places of the lines that left `old`, and of those that came into `new`."""
    # difflib is quadratic in the number of changes, so it sees only the lines that both have.
    shared = set(old) & set(new)
    left, right = ([n for n, line in enumerate(side) if line in shared] for side in (old, new))
    matcher = difflib.SequenceMatcher(None, [old[n] for n in left], [new[n] for n in right])
    gone, come = set(range(len(old))), set(range(len(new)))
    for a, b, size in matcher.get_matching_blocks():
        gone.difference_update(left[a : a + size])
        come.difference_update(right[b : b + size])
    return sorted(gone), sorted(come)
