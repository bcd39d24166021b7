"""What `compile` was asked for."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tfopt import plugins
from tfopt.runtime.cache import Cache


@dataclass(frozen=True)
class Settings:
    threads: int
    target: str
    options: Mapping[str, Any] | None
    numerics: str
    freeze: bool
    folder: str | os.PathLike[str] | None
    timeout: float
    cache: Cache | None

    def key(self, *parts: object) -> str | None:
        """The cache's key for what these settings make of `parts`; None if it cannot be cached."""
        shaping = self.threads, self.target, self.options, self.numerics, self.freeze
        if not self.cache or plugins.optimizers(self.options):  # no digest covers a user's code
            return None
        return self.cache.key(shaping, *parts)
