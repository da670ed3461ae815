"""The label race on texts, against linear models on words and on sentence vectors.  python benchmarks/text.py TEXT_DIR

Both peers use margin sampling. "Words" is LinearSVC on TF-IDF of word 1-2-grams and character 2-5-grams. "Sentences" is
logistic regression (C = 10) on the vectors of askless's own sentence model. The saving is against the better of them.
askless also reads the classes' names, which neither peer can. "No model" is askless on words alone, against "words".

With --names it also gives the labels needed when the names are nonsense, or shuffled, over those needed when they are
numbers. With three seeds one set's ratio is uncertain by a fifth. With no label, names such as `great` and `other` can
be worse than a guess.

The first run downloads the sentence model and embeds every text.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import show
from race import linear_peers
from race.curves import Curves, askless_errors, errors_at, mean_curves
from race.linear_peers import joined_texts, logistic, margin_sampling
from race.protocol import Split, saving, split
from race.running import parser, seeds_of
from scipy.stats import gmean
from sklearn.svm import LinearSVC

HELD_OUT = ("ag_news", "reviews")  # Nothing is tuned on these.
Renaming = Callable[[list[str], np.random.Generator], list[str]]


def numbers(names: list[str], rng: np.random.Generator) -> list[str]:
    return [f"{number:03}" for number in range(len(names))]


def nonsense(names: list[str], rng: np.random.Generator) -> list[str]:
    return ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 8)) for _ in names]


def shuffled(names: list[str], rng: np.random.Generator) -> list[str]:
    """No class keeps its own."""
    order = rng.permutation(len(names))
    return np.array(names)[np.roll(order, 1)][np.argsort(order)].tolist()


def renamed(data: Split, renaming: Renaming, seed: int) -> Split:
    pool, hidden, test, truth = data
    names = sorted({*hidden, *truth})
    new = pd.Series(renaming(names, np.random.default_rng(seed)), names, object)
    return pool, new[hidden].to_numpy(), test, new[truth].to_numpy()


def trial(table: Path, seed: int, with_names: bool) -> Curves:
    data = split(table, seed)
    pool, hidden, test, truth = data
    words = linear_peers.words_and_characters().fit(joined_texts(pool))
    by_words = words.transform(joined_texts(pool)), hidden, words.transform(joined_texts(test)), truth
    by_sentences = linear_peers.sentence_vectors(pool), hidden, linear_peers.sentence_vectors(test), truth
    curves = {
        "words": margin_sampling(partial(LinearSVC, random_state=seed), by_words, seed),
        "sentences": margin_sampling(logistic(10), by_sentences, seed),
        "no model": askless_errors(data, seed, text_model="none")[1],
    }
    curves["no label"], curves["askless"] = askless_errors(data, seed)
    for renaming in (numbers, nonsense, shuffled) if with_names else ():
        curves[renaming.__name__] = askless_errors(renamed(data, renaming, seed), seed)[1]
    return curves


def figures(curves: Curves) -> dict[str, object]:
    savings = {peer: saving(curves["askless"], curves[peer]) for peer in ("words", "sentences")}
    better = min(savings, key=savings.get)
    line = {
        "error with no label, %": 100 * float(curves["no label"]),
        "at 10 / 100 / 300": errors_at(curves["askless"]),
        "better peer": f"{better}: {errors_at(curves[better])}",
        "saving": savings[better],
        "saving, no model": saving(curves["no model"], curves["words"]),
    }
    renamings = [name for name in ("nonsense", "shuffled") if name in curves]
    return line | {f"labels, {name}": saving(curves["numbers"], curves[name]) for name in renamings}


if __name__ == "__main__":
    options = parser(__doc__, seeds=10)
    options.add_argument("--names", action="store_true")
    arguments = options.parse_args()
    curves = mean_curves(partial(trial, with_names=arguments.names), arguments.tables, seeds_of(arguments))
    by_set = pd.DataFrame(map(figures, curves.values()), list(curves))
    ratios = by_set.filter(regex="saving|labels,")
    means = {"**held out**": ratios[ratios.index.isin(HELD_OUT)].agg(gmean), "**all**": ratios.agg(gmean)}
    lines = pd.concat([by_set, pd.DataFrame(means).T]).astype(object).fillna("")
    show(lines.reset_index(names="set").to_dict("records"))
