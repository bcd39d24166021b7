import pytest


@pytest.fixture(scope="session", autouse=True)
def no_cache(tmp_path_factory):
    """No test sees the user's cache, or what another test compiled. test_cache.py turns it on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TFOPT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TFOPT_CACHE_MB", "0")
        yield
