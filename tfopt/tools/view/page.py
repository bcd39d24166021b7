"""One HTML file with the data, the scripts and the styles in it."""

import base64
import gzip
import json
import re
from importlib import resources

from tfopt.tools.view.history import History

_ASSETS = resources.files("tfopt.tools.view") / "assets"


def show(history: History) -> str:
    """The data is compressed, and in base 64, so nothing in a model can be taken for markup."""
    packed = gzip.compress(json.dumps(history.data(), separators=(",", ":")).encode(), 6, mtime=0)

    def filling(gap: re.Match[str]) -> str:
        return base64.b64encode(packed).decode() if gap[1] == "data" else _asset(gap[1])

    return re.sub(r"\{\{([\w./]+)\}\}", filling, _asset("page.html"))


def _asset(path: str) -> str:
    return _ASSETS.joinpath(*path.split("/")).read_text("utf-8")
