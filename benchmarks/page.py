"""From a key press to the next row on the labelling page, beside a full refit.

    python benchmarks/page.py [--rows 3000 1000000] [--presses 60] [--pause 0.25]

Chromium must be on PATH. The server is the real command, in a process of its own.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from measure import once, show
from playwright.sync_api import Browser, sync_playwright
from sklearn.datasets import make_classification

from askless import Study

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


def press_keys(browser: Browser, path: Path, truth: np.ndarray, presses: int, pause: float) -> dict[str, list[float]]:
    command = [sys.executable, "-m", "askless", "label", str(path), "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            page = browser.new_page()
            page.goto(server.stdout.readline())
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
            page.close()
        finally:
            server.kill()
    assert len(laps["row"]) == presses, "Each press must bring exactly one row."
    return laps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 1_000_000])
    parser.add_argument("--presses", type=int, default=60)
    parser.add_argument("--pause", type=float, default=0.25, help="seconds spent reading each row")
    options = parser.parse_args()
    results = []
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for rows in options.rows:
            path = Path(folder) / f"{rows}.study"
            study, truth = make_study(path, rows)
            with study:
                refit = 1000 * full_refit(study, truth)
            laps = press_keys(browser, path, truth, options.presses, options.pause)
            row, painted, saved = (float(np.percentile(laps[name], 95)) for name in ("row", "painted", "saved"))
            results.append(
                {
                    "Rows": f"{rows:,}",
                    "Full refit, ms": refit,
                    "Next row, ms": row,
                    "Share of a refit": row / refit,
                    "Painted, ms": painted,
                    "Share, painted": painted / refit,
                    "Saved, ms": saved,
                }
            )
    show(results)


if __name__ == "__main__":
    main()
