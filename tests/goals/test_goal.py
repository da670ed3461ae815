from dataclasses import dataclass, replace

import numpy as np

from askless import Study
from askless.goals import GOALS, Advice, Goal


@dataclass(frozen=True)
class Budget(Goal):
    """Asks in the table's order, decides the first class, rounds the audit's error, and stops at so many labels."""

    name = "budget"
    labels: int = 0

    def choose(self, strategy, round, count):
        return round.candidates[:count]

    def decide(self, probabilities, costs, seen):
        return np.zeros(len(probabilities), np.intp), probabilities @ costs[0]

    def estimate(self, audit, answers, classes, **state):
        return replace(super().estimate(audit, answers, classes, **state), error=0.5)

    def advise(self, history, price):
        return Advice(history.labels >= self.labels, "By the budget.", None, history.ahead, price)


def test_a_goal_is_one_class_and_one_line_in_the_registry(tmp_path, monkeypatch):
    monkeypatch.setitem(GOALS, Budget.name, Budget)
    X = np.random.default_rng(0).normal(size=(100, 2))
    Study.create(tmp_path / "s.study", X, classes=[0, 1], model="logistic", goal=Budget(labels=20)).close()
    with Study.open(tmp_path / "s.study") as study:
        assert study.goal == Budget(labels=20)
        stops = [study.run(lambda rows: rows.index % 2, budget=10) and study.advice().stop for _ in range(2)]
        assert stops == [False, True]
        assert study.labels().index.tolist() == list(range(20))
        assert set(study.predict().query("source == 'predicted'")["label"]) == {0}
        study.tell(dict.fromkeys(study.audit(10).index, 0))
        assert study.quality().error == 0.5
