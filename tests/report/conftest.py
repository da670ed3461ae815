import re

import pytest
from browsing import Tab, chromium, window
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Open a report from a file in a narrow window, and check that it is whole by itself."""
    path = tmp_path_factory.mktemp("reports") / "report.html"
    with chromium() as browser, window(browser, viewport={"width": 380, "height": 700}) as context:
        tab, requests = Tab(context, "about:blank"), []
        tab.page.on("request", lambda request: requests.append(request.url))

        def read(html):
            path.write_text(html, encoding="utf-8")
            tab.page.goto(path.as_uri())
            assert set(requests) == {path.as_uri()}
            expect(tab["script"]).to_have_count(0)
            assert not re.search(r"<NA>|\b(nan|None\b(?! of))", tab["main"].inner_text())
            assert tab["html"].evaluate("(page) => page.scrollWidth <= page.clientWidth")
            return tab

        yield read


@pytest.fixture
def lines():
    """The cells of the tables under a heading."""

    def lines(tab, heading):
        rows = tab[f'section:has(h2:has-text("{heading}")) tr:has(td)']
        return rows.evaluate_all("(rows) => rows.map((row) => [...row.cells].map((cell) => cell.innerText))")

    return lines
