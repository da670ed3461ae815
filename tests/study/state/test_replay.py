"""A state that has caught up step by step is the one that a full replay gives."""

import contextlib
import pickle

import numpy as np
import pytest

from askless import AsklessError, Costs, Study
from askless.study.state.answers import Vote, resolve
from askless.study.state.state import State
from askless.study.store import codec, log
from askless.study.store.records import Answer


def whole_state(study):
    """Every attribute of the state, in a form that can be compared."""
    with study._store.reading() as state:
        state.answers.as_arrays(list(state.answers.votes))  # Fills what is kept of each row, so a stale entry shows.
        audits = [vars(audit) | {"stored_plan": repr(audit.stored_plan)} for audit in state.audits.all]
        parts = {
            "settings": codec.encode_settings(state.settings),
            "entries": [entry._replace(settings=None, draw=entry.draw and entry.draw.drawn) for entry in state.entries],
            "hints": repr(state.hints.sources()),
            "answers": {"order": list(state.labels)} | vars(state.answers) | {"classes": state.answers.classes.records},
            "second_opinions": vars(state.second_opinions) | {"_answers": None},
            "questions": vars(state.questions),
            "audits": (audits, state.audits.begun),
            "moves": repr(vars(state.moves)),
            "live_audit": state.live_audit and state.live_audit.step,
            "undoable": {asker: list(steps) for asker, steps in state.undoable.items() if steps},
        }
        parts["entries"] = [
            entry._replace(answers=list(entry.answers), hints=repr(entry.hints)) for entry in parts["entries"]
        ]
        snapshots = [(one.step, one.recipe, one.probabilities.tolist()) for one in study._store.snapshots()]
        return pickle.loads(pickle.dumps(vars(state) | parts | {"snapshots": snapshots}))


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_changes_through_two_connections(start, loans, tmp_path, seed):
    people = [None, "Ann", "Bob", "Cy"] if seed % 2 else [None]
    rng = np.random.default_rng(seed)
    first = start(loans[:60].assign(y=None), tmp_path / "s.study", classes=list("abcd"), label="y", model="gaussian")
    first.tell(dict(zip(first.ids[:9], "abc" * 3, strict=True)), asker="nobody")
    first.set(overlap=0.5)

    def some_class():
        return rng.choice(study.classes).item()

    def answer(rows):
        skip = rows.index[-1:][: rng.integers(2)]
        study.tell({id: some_class() for id in rows.index[:-1]}, skip=skip, asker=asker, by=by)

    def add():
        rows = loans[60 + 2 * turn :][:2]
        study.add(rows.assign(y=[some_class(), None]), asker=asker)

    changes = [
        lambda: answer(study.ask(5, asker=asker, by=by, lease=rng.choice([None, 600]))),
        lambda: answer(study.audit(4, asker=asker, by=by, lease=600)),
        lambda: study.ask(3, asker=asker, by=by, lease=600),
        lambda: study.tell({rng.choice(study.ids): some_class()}, asker=asker, by=by, final=bool(by) and turn % 2 == 0),
        lambda: study.note(rng.choice(study.ids[:64]), rng.choice(["", "x"])),
        lambda: study.hint({rng.choice(study.ids[:60]): rng.choice([some_class(), None])}, confidence=rng.random()),
        lambda: study.drop_hints("hints", asker=asker),
        lambda: study.rename_class(some_class(), f"n{turn}", asker=asker),
        lambda: study.merge_class(some_class(), some_class(), asker=asker),
        lambda: study.remove_class(study.classes[-1], asker=asker),
        lambda: study.add_class(f"c{turn}", asker=asker),
        lambda: study.set_costs(Costs.miss({some_class(): turn + 1})),
        lambda: study.withdraw_audit(),
        add,
        *[lambda: study.undo(asker=asker, by=by)] * 4,
    ]
    with Study.open(first.path) as second, Study.open(first.path) as seldom:
        for turn in range(100):
            asker = rng.choice(["", "tab"]).item()
            by = people[turn % len(people)]
            study = [first, second][rng.integers(2)]
            with contextlib.suppress(AsklessError):
                changes[rng.integers(len(changes))]()
            with Study.open(first.path) as fresh:
                replayed = whole_state(fresh)
            for caught_up in [first, second, seldom][: 3 if turn % 7 == 0 else 2]:
                assert whole_state(caught_up) == replayed
    assert {entry.action for entry in replayed["entries"]} >= {"add", "classes", "tell", "undo", "audit"}


def test_only_what_is_new_is_read(start, loans, truth, tmp_path, monkeypatch):
    study = start(path=tmp_path / "s.study")
    study.ask(50)
    study.tell(truth[:200])
    with Study.open(study.path) as other:
        other.tell(truth[200:202])
        other.ask(1, asker="other")
    decoded, decode = [], log.codec.decode_id
    monkeypatch.setattr(log.codec, "decode_id", lambda text: decoded.append(text) or decode(text))
    monkeypatch.setattr(State, "__init__", None)
    assert (len(study.labels()), len(decoded)) == (202, 3)


def test_the_steps_that_the_advice_reads(start, loans, truth, oracle):
    study = start(loans[:250])

    def moved(change):
        """Which of the steps a change sets to its own."""
        change()
        with study._store.reading() as state:
            return {
                name
                for name in ("training_step", "basis_step", "unasked_step")
                if getattr(state, name) == state.revision
            }

    assert moved(lambda: study.run(oracle, 20)) == {"training_step"}
    assert moved(lambda: study.skip(study.ask(1).index)) == set()
    assert moved(lambda: study.set(price=1)) == set()
    assert moved(lambda: study.rename_class("good", "Good")) == {"training_step"}
    assert moved(lambda: study.tell(truth[study.audit(10).index])) == set()
    assert moved(study.withdraw_audit) == {"training_step", "unasked_step"}
    assert moved(lambda: study.tell(study.labels()[:1].map({"Good": "bad", "bad": "Good"}))) == {
        "training_step",
        "unasked_step",
    }
    assert moved(study.undo) == {"training_step", "unasked_step"}
    for change in (
        lambda: study.add(loans[250:]),
        study.undo,
        lambda: study.add_class("x"),
        lambda: study.set(ignore="debt"),
    ):
        assert moved(change) == {"training_step", "basis_step"}


@pytest.mark.parametrize(
    ("kinds", "standing"),
    [
        ("label label", 1),
        ("skip label", 1),
        ("label skip", 0),
        ("final label", 0),
        ("final label final", 2),
        ("", None),
    ],
)
def test_which_vote_stands(kinds, standing):
    votes = [
        Vote(Answer(0, "id", kind, None if kind == "skip" else 0, "asked"), step)
        for step, kind in enumerate(kinds.split())
    ]
    assert resolve(votes) is (None if standing is None else votes[standing])
