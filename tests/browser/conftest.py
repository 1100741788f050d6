"""Every test in this folder carries the `browser` marker and may ask for the `browser` fixture."""

import os
from pathlib import Path

import pytest

from tests.browser.lab import chromium, missing_tool


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.browser)


# Not for the session: Playwright keeps an event loop running, which other tests must not meet.
@pytest.fixture(scope="module")
def browser():
    if reason := missing_tool():
        if os.environ.get("CI", "").lower() == "true":
            pytest.fail(f"Browser tests must run in CI, but {reason}")
        pytest.skip(reason)
    with chromium() as running:
        yield running
