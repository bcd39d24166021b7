"""How far a rewrite may change results."""

from enum import IntEnum

from tfopt.errors import unknown


class Numerics(IntEnum):
    EXACT = 0  # changes no bit
    DEFAULT = 1  # may change rounding and the sign of a zero; never hides a NaN, an Inf or an error
    FAST = 2  # may do all that Grappler and XLA do

    @staticmethod
    def named(name: str) -> "Numerics":
        if not isinstance(name, str) or name not in LEVELS:
            raise unknown("numerics", name, LEVELS)
        return LEVELS[name]


LEVELS = {level.name.lower(): level for level in Numerics}
