"""Real Chromium on a real server, for the tests of the page and of the reports."""

import os
import shutil
import threading
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from askless import Study
from askless.page.server import Server

PATIENCE = 180_000  # milliseconds; enough for a busy machine to compile the default model
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def program(*names):
    """The first of these that is installed. Without one the test is skipped, or fails in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"These tests need {names[0]} on PATH.")
    return found


@contextmanager
def chromium():
    found = program(*BROWSERS)
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=["--disable-gpu", "--disable-quic"])
        yield browser
        browser.close()


@contextmanager
def window(browser, **options):
    """A browser profile of its own. Any script error, or anything that the security policy blocks, fails the test."""
    faults = []
    context = browser.new_context(**options)
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda event: faults.append(event.error))
    context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    try:
        yield context
    finally:
        context.close()
    assert not faults


@contextmanager
def serving(study, port=0):
    """The page's address, while it is served."""
    server = Server(study, port)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server.address
    finally:
        server.stop()
        thread.join()


def loans(rows=40):
    """A table whose even ids are clearly good, and whose odd ids are clearly bad."""
    rng = np.random.default_rng(0)
    ids = np.arange(100, 100 + rows)
    income = np.round(60 - 30 * (ids % 2) + 3 * rng.normal(size=rows), 2)
    return pd.DataFrame({"id": ids, "income": income, "region": rng.choice(["north", "south"], rows)})


def truth(row_id):
    return ["good", "bad"][int(row_id) % 2]


def small_study(path, table=None, *, labels=0, **options):
    """A study of `loans` with a quick model, and with true labels on its first rows."""
    options = {"classes": ["good", "bad"], "id": "id", "model": "logistic", "strategy": "margin"} | options
    study = Study.create(path, loans() if table is None else table, **options)
    if labels:
        study.tell({row_id: truth(row_id) for row_id in range(100, 100 + labels)})
    return study


class Tab:
    """The page as a person uses it."""

    def __init__(self, context, address):
        self.page = context.new_page()
        self.page.goto(address)

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self):
        """The id of the row on show, once it is drawn."""
        expect(self['#row[aria-busy="false"]']).to_be_visible()
        return self["#row-name"].text_content().removeprefix("Row ")

    def press(self, key):
        """Press a key on the row on show, and return that row's id."""
        row = self.row()
        self.page.keyboard.press(key)
        return row

    def answer_truly(self):
        return self.press("1" if truth(self.row()) == "good" else "2")

    def review(self, row):
        """Bring a row back from the history."""
        self.row()
        self.button("History").click()
        self["#entries button"].filter(has_text=f"Row {row} ").click()
        expect(self["#row-name"]).to_have_text(f"Row {row}")

    def write_note(self, text):
        """Type at the end of the note on the row on show, without saving it. Returns the row's id."""
        row = self.row()
        self["#write-note"].click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)
        return row

    def double_click(self, locator, pause=150):
        """At a person's pace, which gives the page time to put something else under the pointer."""
        box = locator.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        for count in (1, 2):
            self.page.mouse.down(click_count=count)
            self.page.mouse.up(click_count=count)
            self.page.wait_for_timeout(pause)

    def saved(self):
        expect(self["#saving"]).to_have_text("All saved")

    def hold(self, name):
        """Keep the page's requests of this name from the server. Returns a function that lets them through."""
        held, holding = [], [True]
        self.page.route(f"**/api/{name}?*", lambda route: held.append(route) if holding else route.continue_())

        def release():
            holding.clear()
            for route in held:
                route.continue_()

        return release
