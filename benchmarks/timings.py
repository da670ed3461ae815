"""Time and peak memory of every command and public function, on a small and a large input.

    python benchmarks/timings.py [PART ...] [--size small|large] [--cpu]

The parts are start-up, commands, results, analyses, study, page, functions, models and features. With none it runs them
all. The part `pictures` needs PyTorch, and runs only when it is named. It needs Linux.

The tables are generated: 18 columns of numbers, 2 of categories and two classes. The small one has 5,000 rows and 150
labels, and the large one 100,000 rows and 1,000 labels. Tables of texts and pictures have fewer rows.

A command is a process of its own, and its memory is that process's peak. A function runs in this process, and its
memory is the rise to its peak. The page is the real server, without a browser. A job has a peer only where a user
would otherwise run one.
"""

from __future__ import annotations

import argparse
import compileall
import ctypes
import io
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure
from measure import cpu_seconds, process, show
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import askless
from askless import Costs, Study, plots, report
from askless.features import TableEncoder
from askless.goals import Accuracy, Count, Find, Route
from askless.models import MODELS, make_model
from askless.tables import read_table, write_table
from askless.tables.shop_messages import shop_messages

TINY = 300, 40
SIZES = {"small": (5_000, 150), "large": (100_000, 1_000)}
CLASSES = ["bad", "good"]
IMPORTS = [sys.executable, "-c", "import pandas, sklearn.ensemble"]
ASKLESS = [sys.executable, "-m", "askless"]
PEER_MODELS = {
    "auto": RandomForestClassifier(),
    "neighbors": KNeighborsClassifier(),
    "gaussian": QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.1),
    "logistic": LogisticRegression(),
    "quadratic": make_pipeline(PolynomialFeatures(), LogisticRegression(max_iter=1000)),
    "kernel": SVC(),
    "single-feature": DecisionTreeClassifier(max_depth=1),
    "vote": BernoulliNB(),
}


class Figures(NamedTuple):
    seconds: float
    cpu_seconds: float
    mebibytes: float


class Line(NamedTuple):
    job: str
    figures: Figures
    peer: str = ""
    peers_figures: Figures | None = None


class Case:
    """A table whose first rows are labelled. It is also pool.csv in the current folder."""

    def __init__(self, rows: int, labels: int) -> None:
        rng = np.random.default_rng(0)
        x = rng.normal(size=(rows, 18)).round(3)
        self.table = pd.DataFrame(x).add_prefix("x")
        self.table["region"], self.table["owner"] = rng.choice(list("nesw"), rows), rng.choice(["yes", "no"], rows)
        self.truth = pd.Series(np.where(x[:, 0] + x[:, 1] * x[:, 2] > rng.normal(0, 0.5, rows), "good", "bad"))
        self.pool = self.table.assign(risk=self.truth[:labels])
        self.known, self.y = self.table[:labels], self.truth[:labels].to_numpy(str)
        self.features, self.X = x, x[:labels]
        write_table(self.pool, "pool.csv")

    def answers(self, questions: pd.DataFrame) -> pd.Series:
        return self.truth[questions.index]

    def guesses(self, seed: int) -> pd.Series:
        """The truth, with a fifth of the rows drawn anew."""
        rng = np.random.default_rng(seed)
        return self.truth.mask(rng.random(len(self.truth)) < 0.2, rng.choice(CLASSES, len(self.truth)))

    def forest(self, jobs: int = -1) -> np.ndarray:
        """A forest pipeline is fitted on the labels, and gives the probabilities of all rows."""
        encoder = make_column_transformer((OneHotEncoder(), ["region", "owner"]), remainder="passthrough")
        pipeline = make_pipeline(encoder, RandomForestClassifier(n_jobs=jobs))
        return pipeline.fit(self.known, self.y).predict_proba(self.table)


def fit_and_predict(model: Any, case: Case) -> np.ndarray:
    return getattr(model.fit(case.X, case.y), "predict_proba", model.predict)(case.features)


def drawn(plot: Callable[..., object]) -> None:
    figure = Figure()
    plot(ax=figure.add_subplot())
    figure.savefig(io.BytesIO(), format="png")


# Measuring


def memory(field: str, process: int | str = "self") -> float:
    return int(re.findall(rf"{field}:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0]) / 1024


def call(job: Callable[..., object], *arguments: Any, **options: Any) -> Figures:
    # Memory that earlier jobs freed would hide this one's rise.
    ctypes.CDLL(None).malloc_trim(0)
    pa.default_memory_pool().release_unused()
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = memory("VmRSS")
    start, cpu_start = time.perf_counter(), cpu_seconds()
    job(*arguments, **options)
    return Figures(time.perf_counter() - start, cpu_seconds() - cpu_start, memory("VmHWM") - before)


def run(words: list[str]) -> Figures:
    cpu_start = cpu_seconds()
    elapsed, peak = process(words)
    return Figures(elapsed, cpu_seconds() - cpu_start, peak)


def command(line: str, detail: str = "") -> Line:
    return Line(f"`askless {line.split()[0]}`{detail}", run([*ASKLESS, *line.split()]))


def compile_source() -> None:
    """To bytecode, as an install does."""
    compileall.compile_dir(Path(askless.__file__).parent, quiet=1)


def fill_in(file: str, case: Case) -> None:
    questions = read_table(file).cells
    write_table(questions.assign(label=case.truth[questions["row"].astype(int) - 1].to_numpy()), file)


class Page:
    """The server of `askless label`, and one tab's requests to it."""

    def __init__(self, server: subprocess.Popen[bytes]) -> None:
        self._pid = server.pid
        start = time.perf_counter()
        self._address = urlsplit(server.stdout.readline().decode().strip())
        self.start_up = Figures(time.perf_counter() - start, self._cpu_seconds(), memory("VmHWM", self._pid))
        self._asked: list[Any] = []

    def request(self, path: str, fields: dict[str, Any] | None = None, query: str = "") -> bytes:
        url = self._address._replace(path=path, query=f"{self._address.query}&tab=1&{query}").geturl()
        body = None if fields is None else json.dumps({"tab": "1", **fields}).encode()
        with build_opener(ProxyHandler({})).open(Request(url, body, {"Content-Type": "application/json"})) as reply:
            return reply.read()

    def ask(self) -> None:
        self._asked = [row["id"] for row in json.loads(self.request("/api/questions", {}))["rows"]]

    def answer(self) -> None:
        """All that follows one key: the answer, the next question and the summary."""
        self.request("/api/answer", {"id": self._asked[0], "label": 1})
        self.ask()
        self.request("/api/summary")

    def why(self) -> None:
        self.request("/api/why", query="id=0")

    def timed(self, job: Callable[..., object], *arguments: Any) -> Figures:
        start, cpu_start = time.perf_counter(), self._cpu_seconds()
        job(*arguments)
        return Figures(time.perf_counter() - start, self._cpu_seconds() - cpu_start, memory("VmHWM", self._pid))

    def _cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def served(study: str) -> Iterator[Page]:
    words = [*ASKLESS, "label", study, "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield Page(server)
        finally:
            server.kill()


class InstantModel(BaseHTTPRequestHandler):
    """A language model that takes no time, so that only askless's own is measured."""

    def do_POST(self) -> None:
        row = self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": json.dumps({"class": CLASSES[len(row) % 2]})}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: object) -> None: ...


@contextmanager
def language_model() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), InstantModel) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


# The parts


def start_up_times(case: Case, repeats: int, clock: str = "seconds") -> dict[str, float]:
    """The median of a few runs of each command, in turns with the baseline. `ask` follows a `tell`."""
    Study.create("first.study", "pool.csv", label="risk").close()
    shutil.copy("first.study", "pool.study")
    process([*ASKLESS, "ask", "pool.study", "-o", "answers.xlsx"])
    fill_in("answers.xlsx", case)
    lines = ["--help", "status pool.study", "tell pool.study answers.xlsx", "ask pool.study -o q.xlsx"]
    jobs = {"imports": IMPORTS} | {line.split()[0]: [*ASKLESS, *line.split()] for line in lines}
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        shutil.copy("first.study", "pool.study")
        Path("q.xlsx").unlink(missing_ok=True)
        for name, words in jobs.items():
            times[name].append(getattr(run(words), clock))
    return {name: statistics.median(found) for name, found in times.items()}


def start_up(clock: str) -> None:
    times = start_up_times(Case(SIZES["small"][0], 190), 3, clock)
    imports = times.pop("imports")
    rows = [{"Command": f"`askless {name}`", "Seconds": own, "Ratio": own / imports} for name, own in times.items()]
    show([{"Command": f'`python -c "{IMPORTS[-1]}"`', "Seconds": imports}, *rows])


def commands(case: Case) -> Iterator[Line]:
    yield command("start pool.csv --label risk")
    yield command("ask pool.study -o questions.xlsx")
    fill_in("questions.xlsx", case)
    yield command("tell pool.study questions.xlsx")
    yield command(f"skip pool.study {len(case.table)}")
    yield command("undo pool.study")
    yield command("set pool.study --miss bad=5")
    yield command("status pool.study")
    yield command("history pool.study -o history.csv")
    write_table(pd.DataFrame({"row": case.table.index + 1, "guess": case.guesses(1)}), "guesses.csv")
    yield command("hint pool.study guesses.csv")
    with language_model() as url:
        yield command(f"consult pool.study --llm instant --endpoint {url} --budget 100", ", 100 calls")
    write_table(case.pool.assign(x0=-case.pool["x0"], risk=None), "more.csv")
    yield command("add pool.study more.csv")


def results(case: Case) -> Iterator[Line]:
    Study.create("done.study", "pool.csv", label="risk").close()
    yield command("predict done.study -o decisions.csv")
    yield command("predict done.study -o decisions.xlsx", ", to a workbook")
    yield command("start decisions.xlsx --classes bad,good --ignore label,p_bad,p_good", ", from a workbook")
    yield command("doubts done.study -o doubts.xlsx")
    yield command("audit done.study -o audit.xlsx")
    yield command("report done.study")


def analyses(case: Case) -> Iterator[Line]:
    write_table(case.table.assign(risk=case.truth), "whole.csv")
    write_table(case.known.assign(risk=case.y), "known.csv")
    yield command("simulate whole.csv --label risk --strategy value --budget 50 --repeats 2", ", 20 fits")
    yield command("compare known.csv --label risk")
    yield command("columns known.csv --label risk")


def study(case: Case) -> Iterator[Line]:
    """Each call that needs the model follows a change of the labels, so its time includes the fit."""
    spare = iter(reversed(case.table.index))

    def refitting(job: Callable[..., object], *arguments: Any) -> Figures:
        opened.tell(case.truth[[next(spare)]])
        return call(job, *arguments)

    yield Line("`Study.create`", call(lambda: Study.create("own.study", case.pool, label="risk").close()))
    yield Line("`Study.open`", call(lambda: Study.open("own.study").close()))
    with Study.open("own.study") as opened:
        yield Line("`ask`, the first", call(opened.ask))
        yield Line("`tell`", call(opened.tell, case.answers(opened.ask())))
        yield Line("`ask`, a later one", call(opened.ask))
        yield Line("`skip`, `undo`", call(lambda: (opened.skip([next(spare)]), opened.undo())))
        yield Line("`predict`", refitting(opened.predict))
        other = refitting(opened.predict, case.table)
        yield Line("`predict`, another table", other, "forest pipeline", call(case.forest))
        yield Line("`export`", refitting(lambda: sum(map(len, opened.export()))))
        yield Line("`classifier`", refitting(opened.classifier))
        yield Line("`doubts`", refitting(opened.doubts))
        yield Line("`importance`", refitting(opened.importance))
        yield Line("`audit`", refitting(opened.audit))
        opened.tell(case.answers(opened.audit()))
        yield Line("`quality`", call(opened.quality))
        yield Line("`status`", call(opened.status))
        yield Line("`history`", call(opened.history))
        yield Line("`plot_map`", refitting(drawn, partial(plots.plot_map, opened)))
        yield Line("`study_report`", refitting(report.study_report, opened))
        yield Line("`set_costs`", call(opened.set_costs, Costs.miss({"bad": 5})))
        yield Line("`consult`, 100 calls", call(opened.consult, case.answers, 100))
        yield Line("`hint`, on every row", call(opened.hint, case.guesses(1)))
        yield Line("`add`", call(opened.add, case.table.set_axis(-1 - case.table.index)))


def page(case: Case) -> Iterator[Line]:
    Study.create("page.study", "pool.csv", label="risk").close()
    with served("page.study") as tab:
        yield Line("Page: until it listens", tab.start_up)
        yield Line("Page: the first questions", tab.timed(tab.ask))
        yield Line("Page: the map", tab.timed(tab.request, "/api/map"))
        yield Line("Page: why", tab.timed(tab.why))
        yield Line("Page: the decisions", tab.timed(tab.request, "/download/decisions.csv"))
        yield Line("Page: the report", tab.timed(tab.request, "/download/report.html"))
        yield Line("Page: an audit", tab.timed(tab.request, "/api/audit", {"size": 60}))


def functions(case: Case) -> Iterator[Line]:
    X, y = case.X, case.y
    found: list[Any] = []

    def kept(job: Callable[..., object], *arguments: Any, **options: Any) -> Figures:
        return call(lambda: found.append(job(*arguments, **options)))

    reading = call(pd.read_csv, "pool.csv", dtype={"risk": str})
    yield Line("`read_table`, CSV", call(read_table, "pool.csv"), "pandas", reading)
    yield Line("`write_table`, CSV", call(write_table, case.pool, "a.csv"), "pandas", call(case.pool.to_csv, "b.csv"))
    encoding = call(lambda: TableEncoder().fit(case.table).transform(case.table))
    yield Line("`TableEncoder`", encoding, "`get_dummies`", call(pd.get_dummies, case.table, dtype=float))
    p = np.random.default_rng(0).dirichlet([1, 1], len(case.table))
    yield Line("`Costs.decide`", call(Costs.miss({"bad": 5}).decide, p, CLASSES))
    loss = call(askless.mean_loss, case.truth, p, CLASSES, "log")
    yield Line("`mean_loss`", loss, "`log_loss`", call(log_loss, case.truth, p))
    yield Line("`leave_one_out`, logistic", call(askless.leave_one_out, "logistic", X, y))
    yield Line("`log_evidence`, logistic", call(askless.log_evidence, "logistic", X, y))
    selector = SequentialFeatureSelector(LogisticRegression(), n_features_to_select=3)
    selecting = "`SequentialFeatureSelector`, 3 columns", call(selector.fit, X, y)
    yield Line("`forward_selection`, 39 shuffles", call(askless.forward_selection, "logistic", X, y), *selecting)
    yield Line("`select_columns`", kept(askless.select_columns, case.known, y), *selecting)
    yield Line("`columns_report`", call(report.columns_report, found[-1]))
    folds = call(lambda: [cross_val_predict(model, X, y) for model in PEER_MODELS.values()])
    yield Line("`compare_models`", kept(askless.compare_models, case.known, y), "5 folds of the peer models", folds)
    yield Line("`comparison_report`", call(report.comparison_report, found[-1]))
    simulating = kept(askless.simulate, case.table, case.truth, strategies=["value"], budget=50, repeats=2)
    yield Line("`simulate`, 20 fits", simulating)
    yield Line("`simulation_report`", call(report.simulation_report, found[-1]))
    plane, model = case.features[:, :2], make_model("logistic").fit(X[:, :2], y)
    classical = {
        plots.plot_chosen: (plane, np.arange(len(y)), y),
        plots.plot_boundaries: ({"logistic": model}, X[:, :2], y),
        plots.plot_spread: ({"errors": p[: len(y), 0]},),
        plots.plot_evidence: ({"evidence": X[0]},),
    }
    for plot, arguments in classical.items():
        yield Line(f"`{plot.__name__}`", call(drawn, partial(plot, *arguments)))


def models(case: Case) -> Iterator[Line]:
    """Each is fitted on the labels, and gives the probabilities of all rows."""
    for name in MODELS:
        peer = PEER_MODELS[name]
        title = " + ".join(type(step).__name__ for step in (peer if hasattr(peer, "steps") else [peer]))
        own = call(fit_and_predict, make_model(name), case)
        yield Line(f"model `{name}`", own, title, call(fit_and_predict, peer, case))


def tour(name: str, table: Any, truth: pd.Series, labels: int, votes: Any = None, **options: Any) -> Iterator[Line]:
    """One kind of study, through Python, the shell and the page."""
    file = f"{name.replace(' ', '-')}.study"
    with Study.create(file, table, classes=truth.unique(), **options) as opened:

        def one_round() -> None:
            opened.tell(truth[opened.ask().index], by=None if votes is None else "Ana")
            opened.outcome()

        if votes is None:
            opened.tell(truth[:labels])
        else:
            opened.import_votes(votes)
        yield Line(f"{name}: the first round", call(one_round))
        one_round()
        yield Line(f"{name}: a round", call(one_round))
        yield Line(f"{name}: `predict`", call(opened.predict))
    yield Line(f"{name}: `askless ask`", run([*ASKLESS, "ask", file]))
    with served(file) as tab:
        tab.ask()
        yield Line(f"{name}: an answer on the page", tab.timed(tab.answer))


def long_texts(rows: int) -> tuple[pd.DataFrame, pd.Series]:
    """Each is a message and then 200 made-up words, whose frequencies follow Zipf's law."""
    rng = np.random.default_rng(0)
    words = np.array(["".join(rng.choice(list("aeioubdgklmnprst"), size)) for size in rng.integers(3, 10, 30_000)])
    table, truth = shop_messages(rows)
    endings = [" ".join(row) for row in words[rng.zipf(1.2, (rows, 200)) % len(words)].tolist()]
    return table.assign(message=table["message"] + " " + endings), truth


def features(case: Case) -> Iterator[Line]:
    labels = len(case.y)
    ordinary = case.table, case.truth, labels
    yield from tour("default", *ordinary)
    for goal in (Accuracy(0.97), Route(0.95), Count(0.01), Find("bad")):
        yield from tour(goal.name, *ordinary, goal=goal)
    hinted = case.table.assign(rule=case.guesses(1), old=case.guesses(2))
    yield from tour("hints", hinted, case.truth, labels, hint=["rule", "old"])
    ballots = [case.guesses(seed)[:labels].to_frame("label").assign(person=by) for seed, by in enumerate("ABC")]
    yield from tour("votes", *ordinary, votes=pd.concat(ballots).reset_index(names="row"))
    text_rows = max(len(case.table) // 20, 1_000)
    yield from tour("long texts", *long_texts(text_rows), labels, text_model="none")
    messages, topics = shop_messages(text_rows)
    distinct = messages.assign(message=messages["message"] + " Order " + messages.index.astype(str))
    yield from tour("sentences", distinct, topics, labels)


def pictures(case: Case) -> Iterator[Line]:
    rng = np.random.default_rng(0)
    truth = case.truth[: 100 + len(case.table) // 250]
    files = [str(Path(f"{row}.png").absolute()) for row in truth.index]
    for file, label in zip(files, truth, strict=True):
        Image.fromarray(rng.integers(0, 256 if label == "good" else 128, (64, 64, 3), np.uint8)).save(file)
    yield from tour("pictures", pd.DataFrame({"photo": files}), truth, 30)


PARTS = {part.__name__: part for part in (commands, results, analyses, study, page, functions, models, features)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--size", choices=SIZES)
    parser.add_argument("--cpu", action="store_true", help="give CPU time, in place of the time waited")
    given = parser.parse_args()
    chosen = given.parts or ["start-up", *PARTS]
    known = PARTS | {"pictures": pictures}
    if unknown := set(chosen) - {"start-up", *known}:
        parser.error(f"there is no part {unknown.pop()}")
    clock = "cpu_seconds" if given.cpu else "seconds"
    compile_source()
    if "start-up" in chosen:
        with TemporaryDirectory() as folder, chdir(folder):
            start_up(clock)
    if not (parts := [part for name, part in known.items() if name in chosen]):
        return
    with TemporaryDirectory() as folder, chdir(folder):  # This loads or compiles the kernels.
        for warm_up in [study, *(part for part in (functions, models) if {part, analyses} & {*parts})]:
            list(warm_up(Case(*TINY)))
    rows: dict[str, dict[str, object]] = {}
    for size in [given.size] if given.size else SIZES:
        with TemporaryDirectory() as folder, chdir(folder):
            case = Case(*SIZES[size])
            for line in (line for part in parts for line in part(case)):
                rows.setdefault(line.job, {"Job": line.job, "Peer": line.peer}).update(
                    {
                        f"{size.title()}, s": getattr(line.figures, clock),
                        f"{size.title()}, peer's s": getattr(line.peers_figures, clock, ""),
                        f"{size.title()}, MiB": round(line.figures.mebibytes),
                    }
                )
    show(list(rows.values()))


if __name__ == "__main__":
    with TemporaryDirectory() as vectors:
        os.environ["HF_ASSETS_CACHE"] = vectors  # No text or picture has been embedded yet.
        main()
