"""What HMFM and HDP share, which is all but the laws at the two levels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from dimmix import arguments as check
from dimmix._core import franchise as core
from dimmix._core.mixtures import PartitionPrior
from dimmix.data.counts import checked_counts, checked_vocabulary
from dimmix.data.groups import checked_groups
from dimmix.estimators.base import Facts, Prepared
from dimmix.estimators.rows import RowClustering, log_total, normalised, read_rows
from dimmix.families.multinomial import Multinomial
from dimmix.posterior.groups import Groups
from dimmix.posterior.topics import TopicPosterior, Topics
from dimmix.running.record import Record
from dimmix.running.settings import count_cores
from dimmix.summaries.groups import grouped_summary
from dimmix.summaries.topics import topic_summary

# The cap on a run's work goes by cells, and a token or a row in a group needs as much as several.
_CELLS_IN_A_TOKEN = 16
_CELLS_IN_A_ROW = 4


@dataclass(frozen=True)
class Levels:
    """The laws at both levels, ready for a run."""

    top: PartitionPrior
    group: core.GroupLaw
    text: str
    # Given the traces, the A at which Dirichlet(A × overall weights) spreads like a group's.
    strength: Callable[[Mapping[str, np.ndarray]], float]


class Hierarchical(ClassNamePrefixFeaturesOutMixin, TransformerMixin, RowClustering, ABC):
    @abstractmethod
    def _levels(self) -> Levels: ...

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.positive_only = True
        tags.input_tags.categorical = True  # scikit-learn's only way to ask for whole numbers
        return tags

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, vocabulary: Any = None) -> Self:
        """Samples the posterior. ``y`` is ignored.

        For topics, ``X`` holds dense or sparse counts, as (n_documents, n_words), and
        ``vocabulary`` may name the words. With ``groups``, which holds a label for each row, ``X``
        is a table of rows, whose clusters the groups share.
        """
        return self._fit(X, groups, vocabulary)

    def fit_transform(
        self, X: Any, y: Any = None, *, groups: Any = None, vocabulary: Any = None
    ) -> np.ndarray:
        """`fit`, then `transform`."""
        return self.fit(X, groups=groups, vocabulary=vocabulary).transform(X, groups=groups)

    def _prepare(self, *data: Any) -> Prepared:
        X, groups, vocabulary = data
        levels, moves = self._levels(), self._moves()
        if groups is None:
            return self._prepare_topics(X, vocabulary, levels, moves)
        if vocabulary is not None:
            raise ValueError("vocabulary is for topics, and cannot be given with groups")
        built, facts = read_rows(self, self.family, X)
        codes, names = checked_groups(groups, facts["n_rows"])
        return Prepared(
            core.Franchise.of_rows(levels.top, levels.group, built, codes, moves),
            facts | {"groups": codes, "group_names": names},
            facts["n_rows"] * (self.n_features_in_ + _CELLS_IN_A_ROW),
        )

    def _prepare_topics(
        self, X: Any, vocabulary: Any, levels: Levels, moves: core.Moves
    ) -> Prepared:
        if not (self.family is None or isinstance(self.family, Multinomial)):
            raise ValueError(
                f"with family={self.family!r}, give each row's group: fit(X, groups=...). "
                "Without groups, X holds word counts and the family is Multinomial"
            )
        family = Multinomial() if self.family is None else clone(self.family)
        smoothing = family._smoothing()
        counts = checked_counts(self, X, reset=True)
        if vocabulary is None:
            vocabulary = getattr(self, "feature_names_in_", None)
        if vocabulary is not None:
            vocabulary = checked_vocabulary(vocabulary, counts.shape[1])
        words = core.Words(counts, smoothing.value, smoothing.learned)
        tokens = core.tokens(counts)
        facts = {
            "family": family,
            "token_words": tokens,
            "n_documents": counts.shape[0],
            "document_lengths": counts.sum(axis=1),
            "n_words": counts.shape[1],
            "vocabulary": vocabulary,
        }
        model = core.Franchise.of_words(levels.top, levels.group, words, moves)
        return Prepared(model, facts, _CELLS_IN_A_TOKEN * len(tokens))

    def _adopt(self, records: list[Record], n_warmup: int, facts: Facts) -> None:
        levels = self._levels()
        self._process_text = levels.text
        if "groups" in facts:
            posterior = self._adopt_clusters(records, n_warmup, facts)
            self._groups = Groups.estimate(self._clusters, facts["groups"], facts["group_names"])
            self.groups_, self.group_weights_ = self._groups.names, self._groups.shares
        else:
            posterior = self._adopt_topics(records, n_warmup, facts)
        self._strength = levels.strength(posterior.trace)
        self._n_features_out = self.n_clusters_
        self.posterior_ = posterior

    def _adopt_topics(self, records: list[Record], n_warmup: int, facts: Facts) -> TopicPosterior:
        posterior = TopicPosterior(
            records, n_warmup=n_warmup, token_words=facts["token_words"], n_words=facts["n_words"]
        )
        topics = Topics.estimate(posterior)
        self.family_, self.n_clusters_ = facts["family"], len(topics.shares)
        self.components_, self.weights_ = topics.components, topics.shares
        self._overall_weights = topics.weights
        self._n_documents: int = facts["n_documents"]
        self._vocabulary: list[str] | None = facts["vocabulary"]
        return posterior

    def transform(self, X: Any, *, groups: Any = None) -> np.ndarray:
        """Each document's mix of topics, or each row's cluster probabilities, as
        (n_rows, n_clusters_). No row's result depends on the others.

        A row whose group was seen in fitting is judged by that group's proportions, and any other
        by the overall ones.
        """
        if self._has_topics():
            mixes = core.mixes(*self._topic_arguments(X, groups))
            return mixes.reshape(-1, self.n_clusters_)
        return normalised(self._log_joint_in_groups(X, groups)[:-1]).T

    def predict(self, X: Any, *, groups: Any = None) -> np.ndarray:
        """Each document's main topic, or each row's likeliest cluster, as (n_rows,)."""
        shares = np.asarray(self.transform(X, groups=groups))  # set_output may make it a frame.
        return np.asarray(shares.argmax(axis=1))

    def score_samples(self, X: Any, *, groups: Any = None) -> np.ndarray:
        """The log predictive probability of each document's tokens, or density of each row."""
        if self._has_topics():
            return core.log_probabilities(*self._topic_arguments(X, groups))
        return log_total(self._log_joint_in_groups(X, groups))

    def score(self, X: Any, y: Any = None, *, groups: Any = None) -> float:
        """The mean log predictive probability of a token, or density of a row. For held-out
        documents, ``exp(-score)`` is their perplexity."""
        scores = self.score_samples(X, groups=groups)
        if not self._has_topics():
            return float(scores.mean())
        return float(scores.sum() / max(checked_counts(self, X, reset=False).sum(), 1))

    def top_words(self, n: int = 10, vocabulary: Any = None) -> list[list[Any]]:
        """Each topic's ``n`` likeliest words, or their columns if no vocabulary is known."""
        words = self._words(vocabulary, "top_words")
        n = check.count(n, "n", 1)
        return [
            [words[column] for column in np.argsort(-topic, kind="stable")[:n]]
            for topic in self.components_
        ]

    def ldavis_arrays(self, X: Any, vocabulary: Any = None) -> dict[str, Any]:
        """For the counts ``X``: ``pyLDAvis.prepare(**model.ldavis_arrays(X), sort_topics=False)``,
        which keeps the topics in the order of ``components_``."""
        words = self._words(vocabulary, "ldavis_arrays")
        if self.n_clusters_ < 2:
            raise ValueError("pyLDAvis needs two topics or more, but this model found one")
        counts = checked_counts(self, X, reset=False)
        return {
            "topic_term_dists": self.components_,
            "doc_topic_dists": np.asarray(self.transform(X)),
            "doc_lengths": counts.sum(axis=1),
            "vocab": list(map(str, words)),
            "term_frequency": counts.sum(axis=0),
        }

    def summary(self) -> str:
        """How many topics or clusters, how sure that is, what they are, and whether to trust the
        run."""
        return topic_summary(self) if self._has_topics() else grouped_summary(self)

    def _moves(self) -> core.Moves:
        return core.Moves(split_merge=self._sampling(["auto"])[1])

    def _has_topics(self) -> bool:
        check_is_fitted(self)
        return isinstance(self.posterior_, TopicPosterior)

    def _words(self, vocabulary: Any, caller: str) -> Any:
        if not self._has_topics():
            raise ValueError(f"{caller} is for topics, but this model was fitted to rows in groups")
        n_words = self.components_.shape[1]
        if vocabulary is not None:
            return checked_vocabulary(vocabulary, n_words)
        return self._vocabulary or range(n_words)

    def _topic_arguments(self, X: Any, groups: Any) -> tuple[np.ndarray, np.ndarray, Any, int]:
        if groups is not None:
            raise ValueError("this model was fitted to documents, which take no groups")
        counts = checked_counts(self, X, reset=False)
        masses = self._strength * self._overall_weights
        return self.components_.T, masses, counts, count_cores(self.n_jobs)

    def _log_joint_in_groups(self, X: Any, groups: Any) -> np.ndarray:
        log_joint = self._log_joint(X)
        if groups is not None:
            codes, names = checked_groups(groups, log_joint.shape[1])
            log_joint += self._groups.log_lifts(names, self._strength)[codes].T
        return log_joint
