import signal
import zlib

import numpy as np
import pytest

# A background job starts with Ctrl-C ignored, which the programs that we interrupt inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def random(request):
    """A generator seeded by the test's name, so each case differs and repeats."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(autouse=True)
def _no_outside_rules(monkeypatch, tmp_path_factory):
    monkeypatch.delenv("LIFELOOM_RULES", raising=False)
    for name in "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA":
        monkeypatch.setenv(name, str(tmp_path_factory.getbasetemp() / "data"))


@pytest.fixture(scope="module")
def _chromium():
    from browsing import Browser

    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield Browser(playwright)


@pytest.fixture
def browser(_chromium):
    yield _chromium
    _chromium.finish()
