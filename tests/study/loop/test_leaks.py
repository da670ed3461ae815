import numpy as np
import pandas as pd
import pytest

WORDS = ["client", "called", "about", "the", "loan", "and", "asked", "for", "new", "terms", "today"]


def notes(is_bad, rng):
    return [" ".join([*rng.choice(WORDS, 8), "defaulted" if bad else "repaid"]) for bad in is_bad]


LEAKS = {
    "number": lambda is_bad, rng: rng.random(len(is_bad)) + is_bad,
    "a middle range": lambda is_bad, rng: rng.random(len(is_bad)) + ~is_bad * rng.choice([-2, 2], len(is_bad)),
    "codes": lambda is_bad, rng: rng.choice([1, 3, 5], len(is_bad)) + is_bad,
    "category": lambda is_bad, rng: np.where(is_bad, rng.choice(["sued", "sold"], len(is_bad)), "closed"),
    "gaps among numbers": lambda is_bad, rng: np.where(is_bad, rng.normal(size=len(is_bad)), np.nan),
    "gaps among dates": lambda is_bad, rng: pd.date_range("2024", periods=len(is_bad)).where(is_bad),
    "text": notes,
}


@pytest.mark.parametrize("leak", LEAKS.values(), ids=LEAKS)
def test_a_column_that_gives_the_label_away_is_named_in_a_question(start, loans, truth, leak):
    study = start(loans.assign(outcome=leak((truth == "bad").to_numpy(), np.random.default_rng(0))))
    study.tell(truth[:80])
    (remark,) = study.leaks()
    assert remark.startswith("The column 'outcome' alone gives away the label, in all 80 labelled rows. Is it ")
    study.set(ignore=["outcome"])
    assert study.leaks() == []


def test_a_leak_with_a_slip_and_one_of_a_single_class(start, loans, truth):
    labels = truth.where(loans["region"] == "north", np.resize(["late", "moved"], len(truth)))
    flag = labels == "bad"
    flag.iloc[0] = not flag.iloc[0]
    study = start(loans.assign(flag=flag), classes=["good", "bad", "late", "moved"])
    study.tell(labels)
    (remark,) = study.leaks()
    assert "'flag' alone gives away whether a row is 'bad', in all but 1 of 300" in remark


def test_near_unique_columns_and_few_labels_give_no_remark(start, loans, truth):
    client = truth.str[0] + (truth.groupby(truth).cumcount() // 3).astype(str)  # three rows each, all of one class
    study = start(loans.assign(client=client, serial=list(map(hex, loans.index))), kinds={"serial": "category"})
    study.tell(truth)
    assert study.leaks() == []
    study = start(loans.assign(outcome=truth))
    study.tell(truth[:12])
    assert study.leaks() == []


def test_noise_is_not_taken_for_a_leak(start):
    rng = np.random.default_rng(0)
    study = start(np.hstack([rng.normal(size=(20, 200)), rng.integers(4, size=(20, 200))]))
    study.tell(dict(enumerate(["good", "bad"] * 10)))
    assert study.leaks() == []
