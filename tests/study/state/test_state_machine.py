"""Any sequence of calls, through two connections to one file, against a plain model."""

import itertools
import tempfile
from operator import itemgetter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from references.study import SKIPPED, PlainStudy, Refused

from askless import AsklessError, Study

ASKERS, CONNECTIONS = st.sampled_from(["", "tab"]), st.sampled_from([0, 1])
PLACES = st.integers(0, 30)


class Labelling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "s.study")
        self.plain = PlainStudy({f"r{row}": row % 7 + 0.5 for row in range(10)}, "abcd")
        self.fresh = itertools.count(10)
        table = pd.DataFrame({"x": self.plain.cells, "y": None})
        first = Study.create(self.path, table, classes=list("abcd"), label="y", model="gaussian", strategy="margin")
        self.studies = [first, Study.open(self.path)]

    def teardown(self):
        for study in self.studies:
            study.close()
        self.folder.cleanup()

    def id_at(self, place):
        return list(self.plain.cells)[place % len(self.plain.cells)]

    def class_at(self, place):
        return self.plain.classes()[place % len(self.plain.classes())]

    @rule(through=CONNECTIONS, asker=ASKERS, count=st.integers(1, 5))
    def ask(self, through, asker, count):
        plain, rows = self.plain, self.studies[through].ask(count, asker=asker)
        ids, own, free = rows.index.tolist(), plain.open(asker)[:count], plain.free()
        assert rows["x"].to_dict() == {id: plain.cells[id] for id in ids}
        assert ids[: len(own)] == own
        assert len(ids) == min(count, len(own) + len(free))
        assert ("note" in rows.attrs) == (len(ids) < count)
        new, seen = ids[len(own) :], {plain.cells[id] for id in plain.cells if id not in free}
        assert set(new) <= set(free)
        unseen = {plain.cells[id] for id in free} - seen
        assert len({plain.cells[id] for id in new} & unseen) == min(len(new), len(unseen))
        plain.questions |= dict.fromkeys(new, asker)

    @rule(through=CONNECTIONS, asker=ASKERS, given=st.dictionaries(PLACES, PLACES, max_size=3))
    def tell(self, through, asker, given):
        labels = {self.id_at(place): self.class_at(label) for place, label in given.items()}
        self.studies[through].tell(labels, asker=asker)
        self.plain.tell(labels, asker)

    @rule(through=CONNECTIONS, place=PLACES, wrong=st.sampled_from([{"r0": "z"}, {"nobody": "a"}]))
    def tell_with_a_mistake(self, through, place, wrong):
        with pytest.raises(AsklessError):
            self.studies[through].tell({self.id_at(place): self.class_at(0)} | wrong)

    @rule(through=CONNECTIONS, asker=ASKERS, places=st.lists(PLACES, max_size=2))
    def skip(self, through, asker, places):
        self.studies[through].skip(map(self.id_at, places), asker=asker)
        self.plain.tell(dict.fromkeys(map(self.id_at, places), SKIPPED), asker)

    @rule(through=CONNECTIONS, asker=ASKERS)
    def undo(self, through, asker):
        try:
            undone = self.plain.undo(asker)
        except Refused:
            with pytest.raises(AsklessError, match=r"nothing to undo|cannot be undone"):
                self.studies[through].undo(asker=asker)
        else:
            step = self.studies[through].undo(asker=asker)
            assert [*step.told, *step.skipped] == undone

    @rule(through=CONNECTIONS, asker=ASKERS, place=PLACES)
    def rename(self, through, asker, place):
        old, new = self.class_at(place), f"class {next(self.fresh)}"
        self.studies[through].rename_class(old, new, asker=asker)
        self.plain.rename(old, new, asker)

    @precondition(lambda self: len(self.plain.classes()) > 2)
    @rule(through=CONNECTIONS, asker=ASKERS, place=PLACES, way=st.sampled_from([-1, 1]))
    def merge(self, through, asker, place, way):
        source, into = self.class_at(place), self.class_at(place + way)
        self.studies[through].merge_class(source, into, asker=asker)
        self.plain.merge(source, into, asker)

    @rule(through=CONNECTIONS, asker=ASKERS, values=st.lists(st.integers(0, 12), min_size=1, max_size=3))
    def add(self, through, asker, values):
        cells = {f"r{next(self.fresh)}": value + 0.5 for value in values}
        labels = {id: self.class_at(int(value)) for id, value in cells.items() if value > 8}
        self.studies[through].add(pd.DataFrame({"x": cells}).assign(y=pd.Series(labels, dtype=object)), asker=asker)
        self.plain.add(cells, labels, asker)

    @rule(through=CONNECTIONS)
    def reopen(self, through):
        self.studies[through].close()
        self.studies[through] = Study.open(self.path)

    @rule()
    def predict(self):
        if len(set(self.plain.labels().values())) > 1:
            first, second = (study.predict() for study in self.studies)
            assert first.equals(second)
            assert first.index.tolist() == list(self.plain.cells)
            assert first["label"][first["source"] == "told"].to_dict() == self.plain.labels()

    @rule(through=CONNECTIONS)
    def history(self, through):
        # Within one merge the rows come in no promised order, so each row's own lines are compared.
        found = self.studies[through].history()["action"].items()
        assert sorted(found, key=itemgetter(0)) == sorted(self.plain.history, key=itemgetter(0))

    @invariant()
    def both_connections_agree_with_the_model(self):
        for study in self.studies:
            assert study.labels().to_dict() == self.plain.labels()
            assert study.classes == self.plain.classes()
            assert set(study.skipped()) == self.plain.skipped()
            assert set(study.open_rows()) == set(self.plain.open())


TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(
    max_examples=25,
    stateful_step_count=40,
    deadline=None,
    derandomize=True,
    database=None,
    phases=[Phase.generate],  # shrinking a failure would take many minutes
    suppress_health_check=list(HealthCheck),
)
