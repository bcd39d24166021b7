import io
import shlex

import pytest


@pytest.fixture(scope="session", autouse=True)
def no_cache(tmp_path_factory):
    """No test sees the user's cache, or what another test compiled. test_cache.py turns it on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFOPT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TFOPT_CACHE_MB", "0")
        yield


@pytest.fixture
def own_ops():
    """Forgets the ops and C functions that a test defines."""
    from tfopt.dialects.graph import OPS, dialect
    from tfopt.dialects.hlo.c_call import C_FUNCTIONS
    from tfopt.runtime.foreign import ADDRESSES
    from tfopt.semantics.custom_calls import USERS
    from tfopt.semantics.graph import MEANINGS

    tables = [(table, dict(table)) for table in (OPS, C_FUNCTIONS, ADDRESSES, USERS, MEANINGS)]
    yield
    for table, contents in tables:
        table.clear()
        table.update(contents)
    dialect.refresh()


@pytest.fixture
def shell(capsys, monkeypatch):
    """Runs a command line in this process, checks its status, and gives what it printed."""
    from tfopt.tools import opt, run

    def shell(line, status=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        name, *arguments = shlex.split(line)
        try:
            actual = {"tfopt": opt, "tfopt-run": run}[name].main(arguments)
        except SystemExit as exit:
            actual = exit.code
        printed = capsys.readouterr()
        assert actual == status, printed.err
        return printed

    return shell
