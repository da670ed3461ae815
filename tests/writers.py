"""The child processes of the tests in tests/study/store. Each reports to its parent through a pipe."""

import contextlib
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import sqlite3
import tempfile

import numpy as np
import pandas as pd

from askless import AsklessError, Study

BATCH = 5
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["pytest", "sklearn.base", "askless.study.study"])


@contextlib.contextmanager
def child(job, *arguments):
    ours, theirs = FORKS.Pipe()
    process = FORKS.Process(target=job, args=(theirs, *arguments))
    process.start()
    theirs.close()
    try:
        yield process, ours
    finally:
        process.kill()
        process.join()


def drain(pipe):
    with contextlib.suppress(EOFError):
        while True:
            yield pipe.recv()


def label_of(row):
    return "bad" if row % 3 else "good"


def rows_from(first, count=BATCH):
    ids = np.arange(first, first + count)
    return pd.DataFrame({"x": np.sin(ids), "risk": [label_of(row) for row in ids]}, index=ids)


def write_for_ever(pipe, path, action):
    """Tell or add one batch after another, and acknowledge each."""
    study = Study.open(path)
    for first in itertools.count(0 if action == "tell" else len(study), BATCH):
        if action == "tell":
            study.tell({row: label_of(row) for row in range(first, first + BATCH)})
        else:
            study.add(rows_from(first))
        pipe.send(first)


class Guesses:
    """A model that takes no time, so that writers spend theirs getting in each other's way."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)

    def predict(self, X):
        return self.classes_[(X[:, 0] > 0).astype(int)]


class Dies(Guesses):
    def fit(self, X, y):
        if len(y) == 2:  # and not in the trial on made-up labels
            os.kill(os.getpid(), signal.SIGKILL)
        super().fit(X, y)


def die_in_a_refit(pipe, path):
    study = Study.open(path, model=Dies())
    study.tell({0: "good", 1: "bad"})
    study.ask()


def label_beside_others(pipe, path, name, rounds):
    study, told = Study.open(path, model=Guesses()), {}
    pipe.send("ready")
    pipe.recv()
    for turn in range(rounds):
        labels = {row: label_of(row) for row in study.ask(3, asker=name).index}
        assert not study.tell(labels, replace=False, asker=name).unchanged
        told |= labels
        with contextlib.suppress(AsklessError):  # all four try to add these same rows
            study.add(rows_from(10_000 + BATCH * turn).drop(columns="risk"))
    pipe.send(told)


def run_out_of_room(pipe, path):
    """Write under ever larger limits on the size of a file. Report each refusal, and what the study then holds."""
    study, hard = Study.open(path), resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    steps = {
        "tell": lambda: study.tell({row: label_of(row) for row in range(1000)}),
        "add": lambda: study.add(rows_from(len(study), 3000)),
        "create": lambda: Study.create(path.with_name("new.study"), rows_from(0, 3000), label="risk"),
    }
    for name, step in steps.items():
        before, refusals = (len(study), len(study.labels()), path.read_bytes(), sorted(path.parent.iterdir())), []
        for limit in itertools.count(0, 20_000):
            resource.setrlimit(resource.RLIMIT_FSIZE, (limit, hard))
            message = refusal(step)
            resource.setrlimit(resource.RLIMIT_FSIZE, (hard, hard))
            if message is None:
                break
            after = len(study), len(study.labels()), path.read_bytes(), sorted(path.parent.iterdir())
            refusals.append((message, after == before))
        pipe.send((name, refusals))


def work_without_permission(pipe, path):
    steps = [
        lambda: Study.open(path).status(),
        lambda: Study.open(path).predict(),
        lambda: Study.open(path).tell({5: "bad"}),
        lambda: Study.open(path).ask(),
        lambda: Study.open(path).add(rows_from(5000)),
        lambda: Study.create(path.with_name("new.study"), rows_from(0), label="risk"),
    ]
    give_up_root(path)
    pipe.send([refusal(step) for step in steps])


def give_up_root(path):
    """Nothing is read-only to root. Another user may not be able to read the modules, so a copy is used first."""
    if os.geteuid() == 0:
        with tempfile.TemporaryDirectory() as folder, Study.open(shutil.copy(path, folder)) as study:
            study.status()
            study.history()
            study.predict()
            study.ask()
        os.seteuid(65534)


def read_without_permission(pipe, path, read):
    give_up_root(path)
    with Study.open(path) as study:
        pipe.send((os.access(path.parent, os.W_OK, effective_ids=True), read(study), len(study.predict())))
        pipe.send([refusal(lambda: study.note(1, "no")), refusal(study.ask), refusal(study.undo)])
        pipe.recv()
        pipe.send(study.notes().to_dict())


def die_at_statement(pipe, path, number):
    """Open a study, and be killed as SQLite begins its statement of this number."""
    connect, statements = sqlite3.connect, itertools.count()

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA cache_size = 1")  # so that changed pages reach the file before the commit
        connection.set_trace_callback(lambda _: next(statements) == number and os.kill(os.getpid(), signal.SIGKILL))
        return connection

    sqlite3.connect = watched
    Study.open(path)


def open_and_note(pipe, path, id):
    pipe.send("ready")
    pipe.recv()
    with Study.open(path) as study:
        study.note(id, "opened")
    pipe.send("done")


def refusal(step):
    try:
        step()
    except AsklessError as error:
        return str(error)
    return None
