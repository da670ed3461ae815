from contextlib import ExitStack

import pytest
from browsing import Tab, chromium, serving, small_study, window

from askless.page import spares


@pytest.fixture(autouse=True)
def no_spares(monkeypatch):
    """Whether a spare row is shown depends on the machine's speed. test_spares.py holds the model back instead."""
    monkeypatch.setattr(spares, "SPARES", 0)


# Not for the whole session: Playwright keeps an event loop running, which other tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def context(browser):
    with window(browser) as context:
        yield context


@pytest.fixture
def visit(browser, tmp_path):
    """Make a small study and open its page. Returns both."""
    with ExitStack() as stack:

        def visit(table=None, view=None, **options):
            study = stack.enter_context(small_study(tmp_path / "loans.study", table, **options))
            address = stack.enter_context(serving(study))
            return study, Tab(stack.enter_context(window(browser, **view or {})), address)

        yield visit
