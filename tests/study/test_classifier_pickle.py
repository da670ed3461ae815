import pickle

import numpy as np
import pandas as pd
import pytest

from askless import Study


@pytest.fixture(scope="module")
def tickets():
    """Texts in 20 classes, with an ordinary column, hints, and cells that are not learned from."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (1_000, 6))]
    codes = np.arange(400) % 20
    return pd.DataFrame(
        {
            "ticket": [f"TICKET-{number}" for number in range(400)],
            "text": [" ".join([words[code], *rng.choice(words, 6)]) for code in codes],
            "size": rng.normal(codes),
            "guess": np.roll(codes, 20),
            "client": "CONFIDENTIAL",
            "label": codes,
        }
    )


@pytest.mark.parametrize("columns", [["size"], ["text", "size", "guess"]])
def test_it_decides_the_same_and_has_no_ids_cells_or_held_out_scores(tickets, columns):
    table = tickets[["ticket", "client", *columns]]
    hint = "guess" if "guess" in columns else None
    study = Study.create(None, table, classes=range(20), id="ticket", ignore=["client"], hint=hint)
    study.tell(tickets.set_index("ticket")["label"][:40])
    study.note("TICKET-0", "CONFIDENTIAL")
    classifier = study.classifier()
    saved = pickle.dumps(classifier)
    np.testing.assert_allclose(pickle.loads(saved).predict_proba(table), classifier.predict_proba(table), atol=1e-12)
    for secret in (b"TICKET-", b"CONFIDENTIAL", tickets["text"][0].encode(), b"\x08held_out", b"\x09held_out_"):
        assert secret not in saved
    assert study.doubts().columns[0] == "label"  # The study keeps what the copy has left behind.


def test_its_size_is_little_more_than_that_of_the_topics(tickets):
    study = Study.create(None, tickets[["text"]], classes=range(20))
    study.tell(tickets["label"][:40])
    classifier = study.classifier()
    encoder = classifier._predictor.encoder
    assert len(pickle.dumps(classifier)) < 1.2 * len(pickle.dumps(encoder))
