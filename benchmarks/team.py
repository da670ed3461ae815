"""Whether a team that labels at once loses an answer, or ever waits for a row.

    python benchmarks/team.py [--people 20] [--rows 100000] [--seconds 60]

The server is the real command with the default model, in a process of its own, and the study starts with no label.
Twenty browsers would take the server's processors, so threads make the requests of static/queue.js, spares.js,
outbox.js and summary.js. Each person answers once a second, from the moment that their first row is there.
"""

from __future__ import annotations

import argparse
import json
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import pandas as pd
from measure import once, show
from sklearn.datasets import make_classification

from askless import Study

COLUMNS = 20
OVERLAP = 0.2
PACE = 1.0  # seconds for an answer
POLL = 2.0  # seconds between looks at the summary, as in summary.js


class Tab:
    """One person's page. Each of its jobs runs one call at a time, whenever its event is set."""

    def __init__(self, link: str, truth: np.ndarray) -> None:
        self.link = urlsplit(link)
        self.truth = truth
        self.questions: list[dict] = []
        self.spares: list[dict] = []
        self.low_water = 0.0
        self.revision = ""
        self.pace = 0
        self.given: dict[int, int] = {}
        self.spares_used = 0
        self.first_row = 0.0
        self.waits: list[float] = []
        self.savings: list[float] = []
        self.outbox: queue.Queue[tuple[dict, float] | None] = queue.Queue()
        self.changed = threading.Condition()
        self.due = {job: threading.Event() for job in (self.refill, self.renew_spares, self.summarise)}
        self.is_open = True

    def request(self, name: str, body: dict | None = None, **query: object) -> dict:
        connection = HTTPConnection(self.link.netloc)
        target = f"/api/{name}?{self.link.query}&{urlencode({'tab': 't'} | query)}"
        content = None if body is None else json.dumps({"tab": "t"} | body)
        connection.request("POST" if content else "GET", target, content, {"Content-Type": "application/json"})
        response = connection.getresponse()
        text = response.read()
        connection.close()
        assert response.status == 200, text
        return json.loads(text)

    def unanswered(self, reply: dict) -> list[dict]:
        return [row for row in reply["rows"] if int(row["name"]) not in self.given]

    def refill(self) -> None:
        answered = len(self.given)
        reply = self.request("questions", {"pace": self.pace, "watched": [row["id"] for row in self.questions]})
        with self.changed:
            self.pace = len(self.given) - answered
            self.questions = self.unanswered(reply)
            self.changed.notify()

    def renew_spares(self) -> None:
        reply = self.request("spares", {})
        with self.changed:
            self.spares = self.unanswered(reply)
            self.low_water = len(reply["rows"]) / 2
            self.changed.notify()

    def summarise(self) -> None:
        if summary := self.request("summary", since=self.revision):
            self.revision = summary["revision"]
            self.due[self.refill].set()

    def repeat(self, job: Callable[[], None]) -> None:
        while self.is_open:
            self.due[job].clear()
            job()
            self.due[job].wait(POLL if job == self.summarise else None)

    def send(self) -> None:
        while letter := self.outbox.get():
            body, given_at = letter
            self.request("answer", body)
            self.savings.append(time.perf_counter() - given_at)
            self.due[self.summarise].set()
            if len(self.spares) < self.low_water:
                self.due[self.renew_spares].set()

    def wait_for_a_row(self) -> None:
        assert self.changed.wait_for(lambda: self.questions or self.spares, timeout=30), "No row came."

    def label(self, seconds: int) -> None:
        try:
            with self.changed:
                self.first_row = once(self.wait_for_a_row)
            for _ in range(round(seconds / PACE)):
                time.sleep(PACE)
                self.answer()
        finally:
            self.outbox.put(None)
            self.is_open = False
            for event in self.due.values():
                event.set()

    def answer(self) -> None:
        with self.changed:
            self.spares_used += not self.questions
            row = (self.questions or self.spares)[0]
            position = int(row["name"])
            self.given[position] = int(self.truth[position])
            self.outbox.put(({"id": row["id"], "label": self.given[position]}, time.perf_counter()))
            self.questions = self.unanswered({"rows": self.questions})
            self.spares = self.unanswered({"rows": self.spares})
            if not self.questions and not self.spares:
                self.waits.append(once(self.wait_for_a_row))


def work(tabs: list[Tab], seconds: int) -> None:
    """People arrive over one second, so that their answers do not all fall on the same moment."""
    with ThreadPoolExecutor(5 * len(tabs)) as threads:
        jobs = []
        for tab in tabs:
            jobs += [threads.submit(tab.repeat, job) for job in tab.due]
            jobs += [threads.submit(tab.send), threads.submit(tab.label, seconds)]
            time.sleep(PACE / len(tabs))
        for job in jobs:
            job.result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=20)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    features, truth = make_classification(options.rows, COLUMNS, n_informative=8, random_state=0)
    table = pd.DataFrame(features.round(4)).add_prefix("x")
    with (
        tempfile.TemporaryDirectory() as folder,
        Study.create(Path(folder) / "team.study", table, classes=[0, 1], overlap=OVERLAP) as study,
    ):
        command = [sys.executable, "-m", "askless", "label", str(study.path), "--no-browser", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                address = server.stdout.readline().partition("/?")[0]
                names = [f"person {number}" for number in range(options.people)]
                tabs = {name: Tab(study.invite(name, address=address), truth) for name in names}
                work(list(tabs.values()), options.seconds)
            finally:
                server.kill()
        lost = sum(len(tab.given.items() - study.labels(by=name).to_dict().items()) for name, tab in tabs.items())
    answers = sum(len(tab.given) for tab in tabs.values())
    waits = [wait for tab in tabs.values() for wait in tab.waits]
    savings = [saving for tab in tabs.values() for saving in tab.savings]
    result = {
        "People": options.people,
        "Rows": f"{options.rows:,}",
        "Answers": answers,
        "Lost": lost,
        "Slowest first row, s": max(tab.first_row for tab in tabs.values()),
        "Waits for a row": len(waits),
        "Longest wait, s": max(waits, default=0.0),
        "Share of spare rows": sum(tab.spares_used for tab in tabs.values()) / answers,
        "Saved, median s": float(np.median(savings)),
        "Saved, 95% s": float(np.percentile(savings, 95)),
    }
    show([result])


if __name__ == "__main__":
    main()
