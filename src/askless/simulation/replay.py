"""Replaying a labelled table: hide its labels, and answer a study's questions from them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from askless.errors import AsklessError
from askless.features import describe_columns
from askless.features.values import read_values
from askless.goals import Goal, LowestCost, StatedGoal
from askless.notebook import summary
from askless.progress import Progress
from askless.simulation.goal_replay import GoalSimulation, simulate_goal
from askless.simulation.labelled_table import Examples
from askless.simulation.savings import Saving
from askless.study.arguments import as_list, check_count
from askless.study.learning.dask import run_blocks
from askless.study.learning.plugins import stored_name
from askless.study.pool.features import fixed_sample
from askless.study.pool.text_model import SAMPLE_ROWS, TextSample, chosen_model, text_columns
from askless.study.study import Study
from askless.tables import Reading, read_table
from askless.wording import rounded

if TYPE_CHECKING:
    from distributed import Client

FEWEST_ROWS = 30  # Fewer would leave under 10 rows to test on.
TEST_ROWS = 2_000  # As in benchmarks/race/protocol.py.
POOL_ROWS = 10_000  # A bound on the time, not tuned, as are the next two.
BUDGET = 200
GOAL_BUDGET = 2_000


class Checkpoint(NamedTuple):
    """A replay after one batch: the study, the share of its test decisions that are wrong, and their mean cost."""

    study: Study
    error: float
    cost: float


def replay(
    pool: Any,
    hidden: ArrayLike,
    *,
    test: Any = None,
    truth: ArrayLike | None = None,
    batch: int = 10,
    budget: int = 200,
    **options: Any,
) -> Iterator[Checkpoint]:
    """Answer up to `budget` questions about `pool` from its `hidden` labels, and score the study after each batch.

    It is scored on the `test` rows and their `truth`, or else on the pool's rows that have no label yet. Its ids are
    positions in the pool, and `options` go to `Study.create`.
    """
    table = read_table(pool)
    hidden = np.asarray(hidden)
    truth = hidden if test is None else np.asarray(truth)
    options.setdefault("classes", sorted({*hidden.tolist(), *truth.tolist()}))
    study = Study.create(None, replace(table, cells=table.cells.reset_index(drop=True), source=None), **options)
    classes = pd.Index(study.classes)
    costs = study.costs.matrix(study.classes)
    true = classes.get_indexer(truth)
    # A study that is scored on its own pool must keep one row without a label.
    budget = min(budget, len(hidden) - 1 if test is None else len(hidden))
    for labelled in range(0, budget, batch):
        rows = study.ask(min(batch, budget - labelled)).index
        study.tell(pd.Series(hidden[rows], rows))
        # The test rows are scored against their truth, so one that is unlike the pool shows in the score.
        decisions = study.predict(test, force=True)
        decided = classes.get_indexer(decisions["label"])
        scored = (decisions["source"] == "predicted").to_numpy()
        yield Checkpoint(study, float((decided != true)[scored].mean()), float(costs[decided, true][scored].mean()))


@dataclass(frozen=True, eq=False)
class Simulation:
    """What `simulate` found.

    Attributes:
        labels: How many there were after each batch.
        error: For each strategy, repeats by batches: the share of test rows decided wrongly.
        cost: The same for the mean cost of a decision.
        measure: Which of those two the savings go by: "cost" if costs were given.
        savings: For each strategy but "random".
        remarks: What the user should know about how the table was read.
    """

    labels: np.ndarray
    error: dict[str, np.ndarray]
    cost: dict[str, np.ndarray]
    measure: str
    savings: dict[str, Saving]
    remarks: list[str]

    def curves(self) -> pd.DataFrame:
        """By strategy and labels: the mean `error` and `cost`, and the standard deviation of each over the repeats."""
        frames = {
            name: pd.DataFrame(
                {
                    "error": errors.mean(axis=0),
                    "error_spread": errors.std(axis=0, ddof=1),
                    "cost": self.cost[name].mean(axis=0),
                    "cost_spread": self.cost[name].std(axis=0, ddof=1),
                },
                self.labels,
            )
            for name, errors in self.error.items()
        }
        return pd.concat(frames, names=["strategy", "labels"])

    def to_dict(self) -> dict[str, Any]:
        """The verdict, the savings and the curves, ready for JSON."""
        return {
            "summary": str(self),
            "measure": self.measure,
            "savings": {name: asdict(saving) for name, saving in self.savings.items()},
            "curves": self.curves().reset_index().to_dict("records"),
        }

    def verdicts(self) -> list[str]:
        """A sentence or two for each strategy."""
        return [self._verdict(name, saving) for name, saving in self.savings.items()]

    def shown(self, score: float) -> str:
        """A score on the `measure`, for reading."""
        return rounded(score) if self.measure == "cost" else f"{score:.1%}"

    def __str__(self) -> str:
        return " ".join(self.verdicts())

    def _repr_html_(self) -> str:
        means = self.curves()[self.measure].unstack("strategy")
        return summary(f"Simulation: {self.measure} by labels", str(self), table=means)

    def _verdict(self, name: str, saving: Saving) -> str:
        if saving.clear:
            return (
                f"On average, {name!r} does as well with {saving.labels:,} labels as random labelling with "
                f"{saving.random_labels:,}: {saving.ratio:.1f} times fewer (95% interval {saving.low:.1f} to "
                f"{saving.high:.1f})."
            )
        scores = self.cost if self.measure == "cost" else self.error
        ours = scores[name][:, -1].mean()
        random = scores["random"][:, -1].mean()
        gain = "no clear gain" if ours < random else "no gain"
        remedy = " More repeats may tell." if ours < random else ""
        return (
            f"{name!r} shows {gain} over random labelling: with {self.labels[-1]:,} labels its {self.measure} is "
            f"{self.shown(ours)}, against {self.shown(random)}.{remedy}"
        )


@overload
def simulate(table: Any, label: Any, *, goal: StatedGoal, **options: Any) -> GoalSimulation: ...
@overload
def simulate(table: Any, label: Any, *, goal: LowestCost | None = None, **options: Any) -> Simulation: ...
@overload
def simulate(table: Any, label: Any, *, goal: Goal | None, **options: Any) -> Simulation | GoalSimulation: ...
def simulate(
    table: Any,
    label: Any,
    *,
    goal: Goal | None = None,
    strategies: Iterable[str] | Mapping[str, Any] | None = None,
    repeats: int = 5,
    budget: int | None = None,
    batch: int = 10,
    ignore: Iterable[Any] = (),
    hint: Any = None,
    hint_confidence: Any = None,
    seed: int = 0,
    reading: Reading | None = None,
    client: Client | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Simulation | GoalSimulation:
    """How many labels each strategy would have saved on a labelled table, against random labelling with the same model.

    Each repeat sets a new third of the rows aside to test on, and every strategy starts from no labels on the rest.
    With a stated `goal`, each repeat labels the whole table until the goal is reached, and the result says how many
    labels that took and whether the claim was true.

    Args:
        table: A file, a pandas or Polars frame, or an array.
        label: The column of labels, or the labels themselves. Rows without one are left out.
        strategies: Built-in ones, or your own by name: by default "value" and "margin". "random" is always run. A
            stated goal takes one, by default "value".
        budget: Labels in each replay, `batch` at a time. By default 200, and with a stated goal at most 2,000.
        ignore: Columns not to learn from.
        hint, hint_confidence: As for `Study.create`. Every strategy has the hints, random labelling too.
        client: A Dask client on which the replays run.
        options: For `Study.create`, such as `costs`, `model`, `kinds` and `text_model`.
    """
    is_stated = isinstance(goal, StatedGoal)
    if budget is None:
        budget = GOAL_BUDGET if is_stated else BUDGET
    if strategies is None:
        strategies = ["value"] if is_stated else ["value", "margin"]
    check_count(repeats, "repeats", least=1 if is_stated else 2)
    check_count(budget, "labels in the budget")
    check_count(batch, "rows in a batch")
    named = dict(strategies) if isinstance(strategies, Mapping) else {name: name for name in as_list(strategies)}
    for strategy in named.values():
        stored_name("strategy", strategy)
    if is_stated and len(named) != 1:
        raise AsklessError(f"A goal is replayed with one strategy, and {len(named)} are given. Name one, or none.")
    if not is_stated and set(named) <= {"random"}:
        raise AsklessError("Random labelling is the yardstick. Name another strategy to compare with it.")
    examples = Examples.read(table, label, ignore=ignore, hint=hint, hint_confidence=hint_confidence, reading=reading)
    rows = len(examples.labels)
    if rows < FEWEST_ROWS:
        raise AsklessError(f"{rows} labelled rows are too few to simulate on. Give {FEWEST_ROWS} or more.")
    options["classes"] = pd.unique(examples.labels).tolist()
    if examples.hints:
        options |= {"hint": list(examples.hints), "hint_confidence": examples.hints}
    options |= _text_options(examples, options)
    if isinstance(goal, StatedGoal):
        (options["strategy"],) = named.values()
        return simulate_goal(examples, goal, range(seed, seed + repeats), budget, batch, options, client, progress)

    named["random"] = "random"
    test_size = min(TEST_ROWS, rows // 3)
    budget = min(budget, rows - test_size)
    drawn = min(rows, test_size + max(POOL_ROWS, 2 * budget))
    splits = [rng.choice(rows, drawn, replace=False) for rng in np.random.default_rng(seed).spawn(repeats)]
    options |= {"goal": goal, "batch": batch, "budget": budget}
    jobs = [
        (order[test_size:], order[:test_size], {"strategy": strategy, "seed": seed + repeat, **options})
        for (repeat, order), strategy in product(enumerate(splits), named.values())
    ]
    curves = []
    for curve in run_blocks(_curve, jobs, shared=[examples], client=client):
        curves.append(curve)
        if progress:
            progress("Replaying", len(curves), len(jobs))

    counts = np.array([*range(batch, budget, batch), budget])
    scores = np.reshape(curves, (repeats, len(named), len(counts), 2)).transpose(3, 1, 0, 2)
    error, cost = (dict(zip(named, by_strategy, strict=True)) for by_strategy in scores)
    measure = "error" if np.array_equal(*scores) else "cost"
    judged = error if measure == "error" else cost
    mistake_cost = cost["random"].sum() / error["random"].sum() if error["random"].any() else 1.0
    savings = {
        name: Saving.of(counts, judged[name], judged["random"], mistake_cost) for name in named if name != "random"
    }
    return Simulation(counts, error, cost, measure, savings, examples.remarks)


def _text_options(examples: Examples, options: dict[str, Any]) -> dict[str, Any]:
    """The sentence model that a study of the whole table would get. Chosen once, it is the same in every replay."""
    from askless.models.pipelines import asks_for_cells  # loads scikit-learn

    name = options.get("text_model")
    if name == "none" or options.get("encoder", "auto") != "auto" or asks_for_cells(options.get("model")):
        return {}
    table = examples.table
    kinds = options.get("kinds") or {}
    hint_columns = [*examples.hints, *examples.hints.values()]
    columns = text_columns(describe_columns(table, skip=hint_columns, kinds=kinds))
    if not columns:
        return {"text_model": name or "none"}  # A study refuses a model that has no work.

    def sample() -> TextSample:
        rows = table.take(fixed_sample(len(table), 0)[:SAMPLE_ROWS])
        return TextSample(read_values(rows, columns), len(table))

    model = chosen_model(name, sample, options.get("model"), examples.remarks.append)
    if model is None:
        return {"text_model": "none"}
    # In a replay's share of the rows, a column may not look like text.
    return {"text_model": model, "kinds": {**kinds, **{column.name: "text" for column in columns}}}


def _curve(examples: Examples, job: tuple[np.ndarray, np.ndarray, dict[str, Any]]) -> list[tuple[float, float]]:
    pool, test, options = job
    table = examples.table
    labels = examples.labels
    points = replay(table.take(pool), labels[pool], test=table.take(test), truth=labels[test], **options)
    return [(point.error, point.cost) for point in points]
