"""From a key press to the next row on the labelling page, beside a full refit.

    python benchmarks/page.py [--rows 3000 1000000] [--presses 60] [--pause 0.25]
    python benchmarks/page.py --cold [--rows 3000] [--presses 240] [--text-model NAME] [--pictures FOLDER]

With --cold, each goal starts with no label, no compiled code and no embedded row. From the first row on, the keys come
at a fixed pace, whatever the page shows. The subfolders of a FOLDER are its pictures' classes.

Chromium must be on PATH. The server is the real command, in a process of its own.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from measure import once, show
from playwright.sync_api import Browser, Page, sync_playwright
from sklearn.datasets import make_classification

from askless import Study
from askless.goals import Accuracy, Count, Find, LowestCost, Route
from askless.tables.pictures.folder import read_folder
from askless.tables.shop_messages import shop_messages

LABELS = 200
COLUMNS = 20

# The browser's own clock, from the moment that the key went down: until the page holds the next row, until the
# frame that shows it has been laid out and painted, and until the answer is shown as saved.
STOPWATCH = """() => {
  window.laps = { row: [], painted: [], saved: [] };
  let pressed;
  addEventListener("keydown", (event) => (pressed = event.timeStamp), true);
  const watch = (id, then) => new MutationObserver(then).observe(document.getElementById(id), { childList: true });
  watch("row-name", () => {
    const start = pressed;
    laps.row.push(performance.now() - start);
    const painted = () => laps.painted.push(performance.now() - start);
    requestAnimationFrame(() => scheduler.postTask(painted, { priority: "user-blocking" }));
  });
  watch("saving", ([{ target }]) => target.textContent === "All saved" && laps.saved.push(performance.now() - pressed));
}"""

# Adds up the milliseconds for which the page has no row on show.
WAITS = """() => {
  window.waited = 0;
  let last = performance.now();
  requestAnimationFrame(function frame() {
    const now = performance.now();
    if (document.getElementById("row").hidden) waited += now - last;
    last = now;
    requestAnimationFrame(frame);
  });
}"""


def make_study(path: Path, rows: int) -> tuple[Study, np.ndarray]:
    features, truth = make_classification(rows, COLUMNS, n_informative=8, random_state=0)
    study = Study.create(path, pd.DataFrame(features.round(4)).add_prefix("x"), classes=[0, 1])
    study.run(lambda asked: truth[asked.index], LABELS, batch=50)
    return study, truth


def full_refit(study: Study, truth: np.ndarray) -> float:
    """What each answer would wait for on a page that refitted in the foreground: the fit, and the next question."""
    times = []
    for _ in range(5):
        row = study.ask(1).index[0]
        study.tell({row: truth[row]})
        times.append(once(lambda: study.ask(1)))
    return float(np.median(times))


@contextmanager
def served_page(browser: Browser, path: Path, **variables: str) -> Iterator[Page]:
    command = [sys.executable, "-m", "askless", "label", str(path), "--no-browser", "--port", "0"]
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | variables, text=True, **pipes) as server:
        try:
            assert server.stdout
            page = browser.new_page()
            page.goto(server.stdout.readline())
            yield page
            page.close()
        finally:
            server.kill()


def press_keys(browser: Browser, path: Path, truth: np.ndarray, presses: int, pause: float) -> dict[str, list[float]]:
    with served_page(browser, path) as page:
        page.wait_for_selector("#map path")
        page.evaluate(STOPWATCH)
        for _ in range(presses):
            name = page.text_content('#row[aria-busy="false"] #row-name') or ""
            time.sleep(pause)
            row = int(name.removeprefix("Row "))
            page.keyboard.press(str(truth[row]))  # The classes are 0 and 1, and so are their keys.
        page.wait_for_selector('#row[aria-busy="false"]')
        page.wait_for_selector('#saving[data-kind="good"]')
        laps = page.evaluate("laps")
    assert len(laps["row"]) == presses, "Each press must bring exactly one row."
    return laps


def cold_table(rows: int, options: argparse.Namespace) -> tuple[Any, np.ndarray]:
    """A table or a folder, and each row's class as a digit."""
    if options.pictures:
        return options.pictures, pd.factorize(read_folder(options.pictures, "folder").cells["folder"])[0]
    if options.text_model:
        table, topics = shop_messages(rows)
        return table.assign(message=table["message"] + " Order " + table.index.astype(str)), pd.factorize(topics)[0]
    features, truth = make_classification(rows, COLUMNS, n_informative=8, flip_y=0.05, random_state=0)
    return pd.DataFrame(features.round(4)).add_prefix("x"), truth


def cold_start(browser: Browser, study: Study, truth: np.ndarray, presses: int, pause: float) -> dict[str, Any]:
    assert study.path
    caches = str(study.path.with_suffix(".caches"))
    with served_page(browser, study.path, NUMBA_CACHE_DIR=caches, HF_ASSETS_CACHE=caches) as page:
        page.wait_for_selector('#row[aria-busy="false"]')
        first_row = page.evaluate("performance.now()")
        page.evaluate(WAITS)
        start = time.monotonic()
        pressed = 0
        while pressed < presses and page.text_content("#goal-verdict") != "Reached":
            pressed += 1
            time.sleep(max(start + pressed * pause - time.monotonic(), 0))
            name = page.text_content("#row-name") or ""
            page.keyboard.press(str(truth[int(name.removeprefix("Row "))]))
        waited = page.evaluate("waited")
        page.wait_for_selector('#saving[data-kind="good"]')
    return {
        "First row, ms": first_row,
        "Keys": pressed,
        "Keys dropped": pressed - len(study.labels()),
        "Without a row, ms": waited,
        "Spare rows": int((study.history()["source"] == "volunteered").sum()),
    }


def cold_trials(browser: Browser, folder: Path, rows: int, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    table, truth = cold_table(rows, options)
    classes = np.unique(truth).tolist()
    for goal in (LowestCost(), Accuracy(0.98), Route(0.98), Find(1), Count()):
        path = folder / f"{rows}-{goal.name}.study"
        with Study.create(path, table, classes=classes, goal=goal, text_model=options.text_model) as study:
            found = cold_start(browser, study, truth, options.presses or 240, options.pause)
            yield {"Rows": f"{len(study):,}", "Goal": goal.name, **found}


def warm_trials(browser: Browser, folder: Path, rows: int, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    path = folder / f"{rows}.study"
    study, truth = make_study(path, rows)
    with study:
        refit = 1000 * full_refit(study, truth)
    laps = press_keys(browser, path, truth, options.presses or 60, options.pause)
    row, painted, saved = (float(np.percentile(laps[name], 95)) for name in ("row", "painted", "saved"))
    yield {
        "Rows": f"{rows:,}",
        "Full refit, ms": refit,
        "Next row, ms": row,
        "Share of a refit": row / refit,
        "Painted, ms": painted,
        "Share, painted": painted / refit,
        "Saved, ms": saved,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+")
    parser.add_argument("--presses", type=int)
    parser.add_argument("--pause", type=float, default=0.25, help="seconds spent reading each row")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--text-model", help="with --cold: label texts that this model reads")
    parser.add_argument("--pictures", type=Path, help="with --cold: label this folder's pictures")
    options = parser.parse_args()
    trials = cold_trials if options.cold else warm_trials
    sizes = options.rows or ([3_000] if options.cold else [3_000, 1_000_000])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        show([result for rows in sizes for result in trials(browser, Path(folder), rows, options)])


if __name__ == "__main__":
    main()
