import pickle

import numpy as np
import pandas as pd
import pytest
from sentence_models import NOTES
from sklearn.feature_extraction.text import TfidfVectorizer

from askless.features import Column, TableEncoder
from askless.features.words import Vocabulary


def encoded(pool, later):
    encoder = TableEncoder([Column("note", "text")]).fit(pd.DataFrame({"note": pool}))
    return pickle.loads(pickle.dumps(encoder)).transform(pd.DataFrame({"note": later}))


@pytest.mark.parametrize(
    "texts", [["很好吃的汤", "送货太慢了", "好吃"], ["बहुत अच्छा खाना", "देर से आया", "अच्छा"], ["yum😋", "late😡", "😋"]]
)
def test_words_are_found_in_any_script(texts):
    first, second, probe = encoded(texts[:2], texts)
    assert probe @ first > 0.9 > 0.1 > probe @ second


def test_texts_from_a_template_give_no_feature_that_is_only_rounding():
    assert encoded(NOTES["note"], NOTES["note"]).std(axis=0).min() > 0.001  # float32 rounds at 1e-7


def test_a_text_column_with_nothing_in_it_leaves_the_others_to_learn_from():
    pool = pd.DataFrame({"note": [""] * 200, "size": np.arange(200.0)})
    assert TableEncoder([Column("note", "text"), Column("size", "number")]).fit(pool).names_ == ["size"]


def test_texts_that_share_words_lie_close():
    pool = ["the soup was cold", "cold soup again", "a fast delivery", "delivery was fast"]
    soup, other_soup, delivery, unknown = encoded(pool, ["cold soup", "soup, cold", "fast delivery", "zzz"])
    assert soup @ other_soup > 0.8 > 0.2 > soup @ delivery
    assert np.linalg.norm(soup) == pytest.approx(1)
    assert not unknown.any()


def test_the_way_that_a_text_was_typed_or_saved_makes_no_difference():
    plain = 'It\'s a "fine" café - 10 out of 10'
    saved = [plain, "IT’S a “ﬁne”\u00a0cafe\u0301 –\r\n１０ out of 10 ", None, "N/A"]
    features = encoded([plain, "it's no café", "n a fine - out"], saved)
    assert features[0].any()
    np.testing.assert_array_equal(features[0], features[1])
    assert not features[2:].any()


def test_the_n_grams_are_those_that_scikit_learn_counts():
    texts = ["Cold soup, again!", "the soup was cold cold", "", "a", "naïve café"]
    vocabulary, terms = Vocabulary.learned(texts)
    expected = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True).fit_transform(texts)
    grams = terms[:, vocabulary.kinds[1]]
    assert grams.shape == expected.shape
    np.testing.assert_allclose((grams @ grams.T).toarray(), (expected @ expected.T).toarray(), atol=1e-6)
    np.testing.assert_array_equal(vocabulary.transform(texts[1:2]).toarray(), terms[[1]].toarray())


def test_a_misspelt_word_lies_close_to_the_right_one():
    right, misspelt, other = encoded(["a fast delivery", "the soup was cold"], ["delivery", "delivry", "soup"])
    assert misspelt @ right > 0.9 > misspelt @ other
