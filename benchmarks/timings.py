"""Time and peak memory of every command and public function, on a small and a large input, beside a peer.

    python benchmarks/timings.py [start-up] [commands] [results] [analyses] [study] [functions] [models]

With no arguments it runs every part. It needs Linux. The tables are generated: 18 columns of numbers, 2 of categories
and two classes. The small one has 5,000 rows and 150 labels, and the large one 100,000 rows and 1,000 labels.

A command is a process of its own, and its memory is that process's peak. Its peer's time is that of importing pandas
and scikit-learn, plus the peer's work. A function runs in this process, and its memory is the rise to its peak.
"""

from __future__ import annotations

import argparse
import ctypes
import io
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from matplotlib.figure import Figure
from measure import once, process, show
from scipy.stats import binom
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import askless
from askless import Costs, Study, plots, report
from askless.features import TableEncoder
from askless.models import MODELS, make_model
from askless.tables import read_table, write_table

TINY, SIZES = (300, 40), {"Small": (5_000, 150), "Large": (100_000, 1_000)}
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

Figures = tuple[float, float]  # seconds and MiB


class Peer(NamedTuple):
    """What the same job takes by other means: the name, and the seconds."""

    name: str
    seconds: float


Line = tuple[str, Figures, Peer]


class Case:
    """A table whose first rows are labelled, its files in the current folder, and the peers' times on it."""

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
        self.peer = cache(self._peer)

    def _peer(self, name: str, times: int = 1) -> Peer:
        """A peer that does a step many times over does it once, and its time is multiplied."""
        work: dict[str, Callable[[], object]] = {
            "pandas: read CSV": lambda: pd.read_csv("pool.csv", dtype={"risk": str}),
            "pandas: write CSV": lambda: self.pool.to_csv("peer.csv"),
            "pandas: write SQLite": lambda: to_sqlite(self.pool),
            "pandas: one-hot": lambda: pd.get_dummies(self.table, dtype=float),
            "SQLite: commit the labels": lambda: to_sqlite(self.known.assign(risk=self.y)[["risk"]]),
            "forest": lambda: fit_and_predict(RandomForestClassifier(), self),
            "forest on 4/5 of the labels": lambda: RandomForestClassifier().fit(*four_fifths(self)),
            "logistic fit": lambda: LogisticRegression().fit(self.X, self.y),
            "5-fold of the peer models": lambda: [cross_validate(model, self) for model in PEER_MODELS.values()],
            "SequentialFeatureSelector, 3 columns": lambda: select_three(self),
            "Matplotlib: scatter": lambda: drawn(lambda ax: ax.scatter(*self.features[:1500, :2].T)),
        }
        single = self.peer(name).seconds if times > 1 else once(work[name])
        return Peer(name if times == 1 else f"{times:,} × {name}", times * single)

    def peers(self, *names: str) -> Peer:
        return Peer(" + ".join(names), sum(self.peer(name).seconds for name in names))

    def answers(self, questions: pd.DataFrame) -> pd.Series:
        return self.truth[questions.index]


def to_sqlite(table: pd.DataFrame) -> None:
    with closing(sqlite3.connect("peer.db")) as database:
        table.to_sql("rows", database, if_exists="replace")


def fit_and_predict(model: Any, case: Case) -> np.ndarray:
    return getattr(model.fit(case.X, case.y), "predict_proba", model.predict)(case.features)


def four_fifths(case: Case) -> tuple[np.ndarray, np.ndarray]:
    return case.X[len(case.y) // 5 :], case.y[len(case.y) // 5 :]


def cross_validate(model: Any, case: Case) -> np.ndarray:
    return cross_val_predict(model, case.X, case.y)


def select_three(case: Case) -> object:
    return SequentialFeatureSelector(LogisticRegression(), n_features_to_select=3).fit(case.X, case.y)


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
    return once(partial(job, *arguments, **options)), memory("VmHWM") - before


@cache
def imports() -> float:
    return min(process(IMPORTS)[0] for _ in range(2))


def command(line: str, peer: Peer | None = None) -> Line:
    return f"`askless {line.split()[0]}`", process([*ASKLESS, *line.split()]), after_imports(peer)


def after_imports(peer: Peer | None) -> Peer:
    return Peer(f"imports + {peer.name}", imports() + peer.seconds) if peer else Peer("imports", imports())


def until_address(study: str) -> Figures:
    start, words = time.perf_counter(), [*ASKLESS, "label", study, "--port", "0", "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout.readline().startswith(b"http")
        figures = time.perf_counter() - start, memory("VmHWM", server.pid)
        server.terminate()
    return figures


def fill_in(file: str, case: Case) -> None:
    questions = read_table(file).cells
    write_table(questions.assign(label=case.truth[questions["row"].astype(int) - 1].to_numpy()), file)


# The parts


def start_up(case: Case, repeats: int = 3) -> None:
    """The median of a few runs of each command, in turns with the baseline."""
    Study.create("first.study", "pool.csv", label="risk").close()
    shutil.copy("first.study", "pool.study")
    process([*ASKLESS, "ask", "pool.study", "-o", "answers.xlsx"])
    fill_in("answers.xlsx", case)
    targets = {"--help": 0.25, "status pool.study": 1, "tell pool.study answers.xlsx": 1, "ask pool.study -o q.xlsx": 2}
    jobs = {"imports": IMPORTS} | {line: [*ASKLESS, *line.split()] for line in targets}
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats):
        shutil.copy("first.study", "pool.study")
        for name, words in jobs.items():
            times[name].append(process(words)[0])
    median = {name: statistics.median(found) for name, found in times.items()}
    rows: list[dict[str, object]] = [{"Command": f'`python -c "{IMPORTS[-1]}"`', "Seconds": median["imports"]}]
    for line, target in targets.items():
        figures = {"Seconds": median[line], "Ratio": median[line] / median["imports"], "Target": f"under {target}"}
        rows.append({"Command": f"`askless {line.split()[0]}`", **figures})
    show(rows)


def commands(case: Case) -> Iterator[Line]:
    storing = case.peers("pandas: read CSV", "pandas: write SQLite")
    yield command("start pool.csv --label risk", storing)
    yield command("ask pool.study -o questions.xlsx", case.peers("pandas: read CSV", "forest"))
    fill_in("questions.xlsx", case)
    yield command("tell pool.study questions.xlsx")
    yield command(f"skip pool.study {len(case.table)}")
    yield command("undo pool.study")
    yield command("set pool.study --miss bad=5")
    yield command("status pool.study")
    yield command("history pool.study -o history.csv")
    write_table(case.pool.assign(x0=-case.pool["x0"], risk=None), "more.csv")
    yield command("add pool.study more.csv", storing)


def results(case: Case) -> Iterator[Line]:
    Study.create("done.study", "pool.csv", label="risk").close()
    forest = "pandas: read CSV", "forest"
    yield command("predict done.study -o decisions.csv", case.peers(*forest, "pandas: write CSV"))
    yield command("doubts done.study -o doubts.xlsx", case.peer("forest on 4/5 of the labels", 5))
    yield command("audit done.study -o audit.xlsx", case.peers(*forest))
    yield command("report done.study", case.peers(*forest, "Matplotlib: scatter"))
    yield "`askless label`, until it listens", until_address("done.study"), after_imports(None)


def analyses(case: Case) -> Iterator[Line]:
    write_table(case.table.assign(risk=case.truth), "whole.csv")
    write_table(case.known.assign(risk=case.y), "known.csv")
    yield command("simulate whole.csv --label risk --strategy value --budget 50 --repeats 2", case.peer("forest", 20))
    yield command("compare known.csv --label risk", case.peer("5-fold of the peer models"))
    yield command("columns known.csv --label risk", case.peer("SequentialFeatureSelector, 3 columns"))


def study(case: Case) -> Iterator[Line]:
    """Each call that needs the model follows a change of the labels, so its time includes the fit."""
    storing, commit, forest = map(case.peer, ["pandas: write SQLite", "SQLite: commit the labels", "forest"])
    spare = iter(reversed(case.table.index))

    def refitting(job: Callable[..., object], *arguments: Any) -> Figures:
        opened.tell(case.truth[[next(spare)]])
        return call(job, *arguments)

    yield "`Study.create`", call(lambda: Study.create("own.study", case.pool, label="risk").close()), storing
    yield "`Study.open`", call(lambda: Study.open("own.study").close()), commit
    with Study.open("own.study") as opened:
        yield "`ask`, the first", call(opened.ask), forest
        yield "`tell`", call(opened.tell, case.answers(opened.ask())), commit
        yield "`ask`, a later one", call(opened.ask), forest
        yield "`skip`, `undo`", call(lambda: (opened.skip([next(spare)]), opened.undo())), commit
        yield "`run`, 3 batches", refitting(opened.run, case.answers, 30), case.peer("forest", 3)
        yield "`predict`", refitting(opened.predict), forest
        yield "`predict`, another table", refitting(opened.predict, case.table), forest
        yield "`export`", refitting(lambda: sum(map(len, opened.export()))), forest
        yield "`classifier`", refitting(opened.classifier), case.peer("forest on 4/5 of the labels")
        yield "`doubts`", refitting(opened.doubts), case.peer("forest on 4/5 of the labels", 5)
        yield "`audit`", refitting(opened.audit), forest
        opened.tell(case.answers(opened.audit()))
        yield "`quality`", call(opened.quality), commit
        yield "`advice`", call(opened.advice), commit
        yield "`status`", call(opened.status), commit
        yield (
            "`labels`, `skipped`, `history`",
            call(lambda: (opened.labels(), opened.skipped(), opened.history())),
            commit,
        )
        yield (
            "`plot_map`",
            refitting(drawn, partial(plots.plot_map, opened)),
            case.peers("forest", "Matplotlib: scatter"),
        )
        yield "`study_report`", refitting(report.study_report, opened), case.peers("forest", "Matplotlib: scatter")
        yield (
            "`set_costs`, `add_class`",
            call(lambda: (opened.set_costs(Costs.miss({"bad": 5})), opened.add_class("new"))),
            commit,
        )
        yield "`add`", call(opened.add, case.table.set_axis(-1 - case.table.index)), storing


def functions(case: Case) -> Iterator[Line]:
    X, y, picture = case.X, case.y, case.peer("Matplotlib: scatter")
    selecting = case.peer("SequentialFeatureSelector, 3 columns")
    found: list[Any] = []

    def kept(job: Callable[..., object], *arguments: Any, **options: Any) -> Figures:
        return call(lambda: found.append(job(*arguments, **options)))

    def against(name: str, job: Callable[[], object]) -> Peer:
        return Peer(name, once(job))

    yield "`read_table`, CSV", call(read_table, "pool.csv"), case.peer("pandas: read CSV")
    yield "`write_table`, CSV", call(write_table, case.pool, "copy.csv"), case.peer("pandas: write CSV")
    yield (
        "`TableEncoder`",
        call(lambda: TableEncoder().fit(case.table).transform(case.table)),
        case.peer("pandas: one-hot"),
    )
    p = np.random.default_rng(0).dirichlet([1, 1], len(case.table))
    yield (
        "`Costs.decide`",
        call(Costs.miss({"bad": 5}).decide, p, CLASSES),
        against("NumPy: argmin", lambda: np.array(CLASSES)[(p @ [[0, 5], [1, 0]]).argmin(1)]),
    )
    yield (
        "`mean_loss`",
        call(askless.mean_loss, case.truth, p, CLASSES, "log"),
        against("log_loss", lambda: log_loss(case.truth, p)),
    )
    yield (
        "`leave_one_out`, logistic",
        call(askless.leave_one_out, "logistic", X, y),
        case.peer("logistic fit", len(y))._replace(name="a logistic fit for each row"),
    )
    yield "`log_evidence`, logistic", call(askless.log_evidence, "logistic", X, y), case.peer("logistic fit")
    yield (
        "`luck`, `candidates_for_luck`",
        call(lambda: (askless.luck(len(y), 0.4, 20), askless.candidates_for_luck(len(y), 0.4))),
        against("SciPy: binom.cdf", lambda: binom.cdf(0.4 * len(y), len(y), 0.5)),
    )
    yield "`forward_selection`, 39 shuffles", call(askless.forward_selection, "logistic", X, y), selecting
    yield "`select_columns`", kept(askless.select_columns, case.known, y), selecting
    yield "`columns_report`, `plot_columns`", call(report.columns_report, found[-1]), picture
    yield "`compare_models`", kept(askless.compare_models, case.known, y), case.peer("5-fold of the peer models")
    yield "`comparison_report`, `plot_comparison`", call(report.comparison_report, found[-1]), picture
    yield (
        "`simulate`, 20 fits",
        kept(askless.simulate, case.table, case.truth, strategies=["value"], budget=50, repeats=2),
        case.peer("forest", 20),
    )
    yield "`simulation_report`, `plot_learning_curves`", call(report.simulation_report, found[-1]), picture
    plane, model = case.features[:, :2], make_model("logistic").fit(X[:, :2], y)
    classical = {
        plots.plot_chosen: (plane, np.arange(len(y)), y),
        plots.plot_boundaries: ({"logistic": model}, X[:, :2], y),
        plots.plot_spread: ({"errors": p[: len(y), 0]},),
        plots.plot_evidence: ({"evidence": X[0]},),
    }
    for plot, arguments in classical.items():
        yield f"`{plot.__name__}`", call(drawn, partial(plot, *arguments)), picture


def models(case: Case) -> Iterator[Line]:
    """Each is fitted on the labels, and gives the probabilities of all rows."""
    for name in MODELS:
        peer = PEER_MODELS[name]
        title = " + ".join(type(step).__name__ for step in (peer if hasattr(peer, "steps") else [peer]))
        yield (
            f"model `{name}`",
            call(fit_and_predict, make_model(name), case),
            Peer(title, call(fit_and_predict, peer, case)[0]),
        )


# Each part, and the part that loads or compiles its kernels beforehand.
PARTS = {
    "commands": (commands, study),
    "results": (results, study),
    "analyses": (analyses, functions),
    "study": (study, study),
    "functions": (functions, functions),
    "models": (models, models),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART")
    chosen = parser.parse_args().parts or ["start-up", *PARTS]
    if unknown := set(chosen) - {"start-up", *PARTS}:
        parser.error(f"there is no part {unknown.pop()}")
    if "start-up" in chosen:
        with TemporaryDirectory() as folder, chdir(folder):
            start_up(Case(*SIZES["Small"]))
    if not (parts := [PARTS[name] for name in PARTS if name in chosen]):
        return
    with TemporaryDirectory() as folder, chdir(folder):
        for warm_up in dict.fromkeys(warm_up for _, warm_up in parts):
            list(warm_up(Case(*TINY)))
    rows: dict[str, dict[str, object]] = {}
    for size, shape in SIZES.items():
        with TemporaryDirectory() as folder, chdir(folder):
            case = Case(*shape)
            for job, (elapsed, peak), peer in (line for part, _ in parts for line in part(case)):
                row = rows.setdefault(job, {"Job": job, "Peer": peer.name})
                row |= {f"{size}, s": elapsed, f"{size}, peer's s": peer.seconds, f"{size}, MiB": round(peak)}
    show(list(rows.values()))


if __name__ == "__main__":
    main()
