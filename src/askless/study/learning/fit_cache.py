"""The features, the fitted model and the predictor, each kept until it is out of date."""

from __future__ import annotations

import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from askless.errors import AsklessError
from askless.hints import Hints
from askless.quality.ledger import Frozen
from askless.study.learning.fitted import Fitted, fit, known_classes
from askless.study.learning.hint_cache import HintCache
from askless.study.learning.model_adapter import ModelAdapter, ModelError
from askless.study.learning.pictureless import Pictureless
from askless.study.learning.plugins import Plugins
from askless.study.learning.predictor import Predictions, Predictor
from askless.study.learning.training_set import TrainingSet, rows_and_codes
from askless.study.learning.trial import trial_size
from askless.study.learning.twins import Twins, count_settled
from askless.study.learning.weighing import Weighed, weigh
from askless.study.pool.features import SAMPLE_ROWS, UNLABELLED_ROWS, Features, fixed_sample
from askless.study.pool.hint_columns import HintColumns
from askless.study.pool.inputs import PoolInputs
from askless.study.pool.loader import PoolLoader
from askless.study.pool.mismatch import PoolProfile
from askless.study.pool.pool import Pool
from askless.study.pool.row_keys import RowKeys
from askless.study.state.state import State
from askless.study.store.settings import CUSTOM
from askless.wording import counted

if TYPE_CHECKING:
    from askless.study.learning.knowledge_cache import KnowledgeCache
    from askless.study.learning.word_ranker import WordRanker

_NO_ROWS = np.empty(0, np.intp)
_ONE_CLASS_ANSWERS = 10  # One batch of questions. If all have the same answer, that says something about the table.


class TooFewLabels(ModelError):
    """The model fails on these labels, and works on more."""


class FitCache:
    """Works from training sets and holds none of the store's locks meanwhile, so a label never waits for a fit."""

    def __init__(self, pools: PoolLoader, plugins: Plugins) -> None:
        self._pools = pools
        self._plugins = plugins
        self._hints = HintCache(pools)
        self._encoding = threading.Lock()
        self._fitting = threading.Lock()
        self._unfitted: ModelAdapter | None = None
        self._training: TrainingSet | None = None
        self._features: Features | None = None
        self._prefetched: tuple[Pool, int] | None = None
        self._profile: tuple[Pool, PoolProfile] | None = None
        self._row_keys: RowKeys | None = None
        self._knowledge: KnowledgeCache | None = None
        self._word_ranker: WordRanker | None = None
        self._fitted: tuple[int, Fitted] | None = None
        self._frozen: list[tuple[object, Predictor]] = []
        self._twins: tuple[Fitted, Twins] | None = None
        self._weighed: tuple[Fitted, Weighed] | None = None
        self._tracker: tuple[Features, object, Any] | None = None

    def training_set(self, state: State) -> TrainingSet:
        if self._training is None or self._training.step != state.training_step:
            self._training = TrainingSet.of(state)
        return self._training

    def features(self, training: TrainingSet, soon: np.ndarray = _NO_ROWS) -> Features:
        """`soon` are rows that will be asked for, besides the labelled ones."""
        settings = training.settings
        pool = self._pools.pool(training.origins, settings)
        if pool.on_disk and (len(soon) or self._prefetched != (pool, training.step)):
            pool.prefetch(np.concatenate([fixed_sample(len(pool), settings.seed), training.rows, soon]))
            self._prefetched = pool, training.step
        with self._encoding:
            features = self._features
            if features is None or features.pool is not pool or features.columns != settings.used:
                features = Features(pool, settings, self._plugins.new_encoder(settings), self._pools.progress)
                self._features = features
            return features

    def hints(self, training: TrainingSet) -> list[Hints]:
        """Each source that has a hint on the pool. It is the same object for as long as the source is unchanged."""
        return self._hints.hints(training)

    def inputs(self, training: TrainingSet, soon: np.ndarray = _NO_ROWS) -> PoolInputs:
        """The features, with the terms and the hints that the model reads beside them."""
        features = self.features(training, soon)
        embedded = features.encoder.embedded_ if training.settings.reads_embeddings else ()
        return PoolInputs(features, embedded, self.hints(training))

    def known_classes(self, training: TrainingSet) -> np.ndarray:
        return known_classes(training, self.hints(training))

    def profile(self, training: TrainingSet) -> PoolProfile:
        """What is usual for each used column, by which another table is checked. It needs no label and no fit."""
        settings = training.settings
        pool = self._pools.pool(training.origins, settings)
        latest = self._profile
        if latest is None or latest[0] is not pool or latest[1].columns != settings.used:
            values = pool.values(np.sort(fixed_sample(len(pool), settings.seed)), settings.used)
            latest = pool, PoolProfile.of(settings.used, values)
            self._profile = latest
        return latest[1]

    def can_decide(self, training: TrainingSet) -> bool:
        """Whether the labels, the hints or the classes' names say anything about the other rows.

        Labels of one class do only if askless chose their rows. Anyone else may have picked them for their class.
        """
        if len(training.seen) > 1 or len(self.known_classes(training)) > 1:
            return True
        return len(training.seen) == 1 and training.asked >= min(len(training.rows), _ONE_CLASS_ANSWERS)

    def fitted(self, training: TrainingSet) -> Fitted:
        if not len(training.rows) and not self.can_decide(training):
            raise AsklessError("There are no labels yet, so no row can be decided. Ask for some rows and tell theirs.")
        with self._fitting:
            if self._fitted is None or self._fitted[0] != training.step:
                self._fitted = training.step, self.fit_anew(training)
            return self._fitted[1]

    def fit_anew(self, training: TrainingSet) -> Fitted:
        """A fit that is not kept. It raises `TooFewLabels` only where more labels are shown to cure a failure."""
        try:
            return self._fit(training)
        except ModelError as error:
            if not _has_own_model(training):
                raise
            if self._works_on_more(training):
                raise TooFewLabels(f"{error} Tell it more labels, or use another model.") from error
            raise ModelError(f"{error} Check its parameters and the features, or use another model.") from error

    def predictor(self, training: TrainingSet, labels: dict[int, int] | None = None) -> Predictor:
        """What decides rows. Copies go by `labels`, which may hold an audit's answers too, or else by `training`."""
        frozen, least_confidence = training.rule
        if frozen:
            return replace(self._frozen_predictor(training, frozen), least_confidence=least_confidence)
        if len(training.seen) == 1 and not self.can_decide(training):
            name = training.settings.classes.names[training.seen[0]]
            raise AsklessError(
                f"The study has {counted(len(training.rows), 'label')}, and no class but {name!r}. That cannot tell "
                "the classes apart, so no row can be decided. Ask for some rows and tell theirs, or label rows of "
                "another class."
            )
        fitted = self.fitted(training)
        inputs = self.inputs(training)
        if labels is None or len(labels) == len(training.rows):
            twins = self.twins(training)
        else:
            twins = Twins.of(*rows_and_codes(labels), inputs, fitted)
        return replace(_predictor(training, inputs, fitted, twins), least_confidence=least_confidence)

    def twins(self, training: TrainingSet) -> Twins:
        fitted = self.fitted(training)
        latest = self._twins
        if latest is None or latest[0] is not fitted:
            latest = fitted, Twins.of(training.rows, training.codes, self.inputs(training), fitted)
            self._twins = latest
        return latest[1]

    def weighed(self, training: TrainingSet) -> Weighed | None:
        """What the votes and the model together say. None unless people have voted, and there is a model."""
        if training.ballots is None or len(training.seen) < 2:
            return None
        fitted = self.fitted(training)
        latest = self._weighed
        if latest is None or latest[0] is not fitted:
            latest = fitted, weigh(fitted, self.inputs(training), training)
            self._weighed = latest
        return latest[1]

    def predictions(
        self, training: TrainingSet, positions: np.ndarray, labels: dict[int, int] | None = None
    ) -> Predictions:
        """For these rows of the pool, as if none of them were told."""
        inputs = self.inputs(training, positions)
        return _predictions(self.predictor(training, labels), inputs, positions)

    def frozen_predictions(self, training: TrainingSet, frozen: Frozen, positions: np.ndarray) -> Predictions:
        """The same by a frozen model, which refers no row."""
        inputs = self.inputs(training, positions)
        return _predictions(self._frozen_predictor(training, frozen), inputs, positions)

    def copy_groups(self, training: TrainingSet, positions: np.ndarray) -> np.ndarray:
        """For these rows of the pool, a number that copies share. Rows that are equal by chance each have their own."""
        features = self.features(training, positions)
        return features.copy_groups(positions) if self.twins(training).are_followed else np.arange(len(positions))

    def settled_rows(self, state: State) -> int:
        """How many rows without an answer are copies of labelled ones, going by a sample. It loads no model.

        A large pool is not read for this, and counts none: its snapshots show its copies.
        """
        is_on_disk = any(origin.fingerprint for origin in state.origins.values())
        if not state.labels or state.rows > SAMPLE_ROWS or is_on_disk:
            return 0
        settings = state.settings
        pool = self._pools.pool(state.origins, settings)
        keys = self._row_keys
        if keys is None or keys.pool is not pool or keys.columns != settings.used:
            keys = RowKeys(pool, settings, fixed_sample(len(pool), settings.seed)[:UNLABELLED_ROWS])
            self._row_keys = keys
        sampled = np.setdiff1d(keys.sample, state.answered_rows(), assume_unique=True)
        share = count_settled(keys, state.labels, sampled) / max(len(sampled), 1)
        return round(share * (state.rows - len(state.standings)))

    def word_ranker(self, training: TrainingSet) -> WordRanker:
        from askless.study.learning.word_ranker import WordRanker  # loads scikit-learn

        features = self.features(training)
        if self._word_ranker is None or self._word_ranker.features is not features:
            self._word_ranker = WordRanker(features)
        return self._word_ranker

    def tracker(self, training: TrainingSet) -> Any:
        """What updates the whole pool's probabilities label by label, where the model offers that. Else None."""
        # The pool is read before the model loads, so that its libraries reuse the memory that reading frees.
        pool = self._pools.pool(training.origins, training.settings)
        if self._unfitted is None:
            self._unfitted = self._plugins.new_model(training.settings, None)
        if not self._unfitted.abilities.tracks or pool.on_disk or self.hints(training):
            return None
        features = self.features(training)
        if not features.kept:
            return None
        classes = training.settings.classes
        if self._tracker is None or self._tracker[:2] != (features, classes.layout):
            self._tracker = features, classes.layout, self._unfitted.track(features.whole[0], len(classes))
        return self._tracker[2]

    def _frozen_predictor(self, training: TrainingSet, frozen: Frozen) -> Predictor:
        """The latest two are kept: one may decide while the next is checked."""
        inputs = self.inputs(training, frozen.rows)
        settings = training.settings
        key = inputs.features, inputs.hints, settings.classes.records, frozen.rows.tobytes(), frozen.codes.tobytes()
        with self._fitting:
            predictor = next((kept for its_key, kept in self._frozen if its_key == key), None)
            if predictor is None:
                labels = training.frozen(frozen)
                fitted = self.fit_anew(labels)
                predictor = _predictor(labels, inputs, fitted, Twins.of(labels.rows, labels.codes, inputs, fitted))
                self._frozen = [*self._frozen[-1:], (key, predictor)]
        return replace(predictor, goal=settings.goal, costs=settings.matrix)

    def _fit(self, training: TrainingSet) -> Fitted:
        inputs = self.inputs(training)
        features = inputs.features
        if len(self.known_classes(training)) < 2:
            return fit(None, training, inputs)
        model = self._plugins.new_model(training.settings, inputs.ordinary_groups)
        if inputs.embedded or inputs.hints or len(training.seen) < 2:
            fitted = self._knowledge_of(features).fit(model, training, inputs)
        else:
            fitted = fit(model, training, inputs)
        if _has_own_model(training):
            # Nearest neighbours can be fitted on too few labels, and fail only when they predict.
            fitted.probabilities(inputs.at(training.rows[:1]))
        return fitted

    def _knowledge_of(self, features: Features) -> KnowledgeCache:
        from askless.study.learning.knowledge_cache import KnowledgeCache  # loads scikit-learn and Numba

        knowledge = self._knowledge
        if knowledge is None or knowledge.features is not features:
            knowledge = KnowledgeCache(features)
            self._knowledge = knowledge
        return knowledge

    def _works_on_more(self, training: TrainingSet) -> bool:
        """Whether the model runs once plenty of made-up labels of each class are added to the real ones."""
        size = trial_size(len(training.seen))
        more = replace(
            training,
            rows=np.concatenate([training.rows, np.resize(self.features(training).sample, size)]),
            codes=np.concatenate([training.codes, np.resize(training.seen, size)]),
            questions=[*training.questions, *[None] * size],
        )
        try:
            self._fit(more)
        except ModelError:
            return False
        return True


def _predictor(training: TrainingSet, inputs: PoolInputs, fitted: Fitted, twins: Twins) -> Predictor:
    settings = training.settings
    features = inputs.features
    return Predictor(
        encoder=features.encoder,
        width=features.width,
        fitted=fitted,
        twins=twins,
        goal=settings.goal,
        costs=settings.matrix,
        embedded=inputs.embedded,
        hint_columns=HintColumns.of(settings),
        pictureless=Pictureless.of(features, training.rows),
        raw=features.raw,
    )


def _predictions(predictor: Predictor, inputs: PoolInputs, positions: np.ndarray) -> Predictions:
    blocks = (predictor.predict_rows(inputs, block) for block in inputs.features.blocks(positions))
    return Predictions.joined(blocks, len(predictor.costs))


def _has_own_model(training: TrainingSet) -> bool:
    """The built-in models work from one label of each class, so labels are never what those lack."""
    return training.settings.model.startswith(CUSTOM)
