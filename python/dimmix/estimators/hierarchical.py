"""What HMFM and HDP share, which is all but the laws at the two levels."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from dimmix._core import franchise as core
from dimmix._core.mixtures import PartitionPrior
from dimmix.data.schema import Schema
from dimmix.estimators.base import ChainEstimator, Facts, Prepared
from dimmix.estimators.hierarchical_inputs import checked_counts, checked_groups, checked_vocabulary
from dimmix.estimators.parameters import unpack_parameters
from dimmix.estimators.rows import read_new_rows, read_rows
from dimmix.families.base import Family
from dimmix.families.multinomial import Multinomial
from dimmix.hierarchical_summaries import grouped_summary, topic_summary
from dimmix.posterior.clusters import Clusters
from dimmix.posterior.partitions import PartitionPosterior
from dimmix.posterior.topics import TopicPosterior, Topics
from dimmix.running.record import Record
from dimmix.running.settings import count_cores, whole_number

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


class Hierarchical(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ChainEstimator, ABC):
    family: Family | None
    sampler: str
    split_merge: bool
    n_jobs: int | None
    posterior_: PartitionPosterior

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
        self.family_: Family = facts["family"]
        self._process_text = levels.text
        adopt = self._adopt_rows if "groups" in facts else self._adopt_topics
        posterior = adopt(records, n_warmup, facts)
        self._strength = levels.strength(posterior.trace)
        self.n_clusters_ = self._n_features_out = len(self.weights_)
        self.posterior_ = posterior

    def _adopt_topics(self, records: list[Record], n_warmup: int, facts: Facts) -> TopicPosterior:
        posterior = TopicPosterior(
            records, n_warmup=n_warmup, token_words=facts["token_words"], n_words=facts["n_words"]
        )
        topics = Topics.estimate(posterior)
        self.components_, self._overall_weights = topics.components, topics.weights
        self.weights_: np.ndarray = topics.shares
        self._n_documents: int = facts["n_documents"]
        self._vocabulary: list[str] | None = facts["vocabulary"]
        return posterior

    def _adopt_rows(self, records: list[Record], n_warmup: int, facts: Facts) -> PartitionPosterior:
        self._schema: Schema = facts["schema"]
        self._notes = facts["notes"]
        unpack = partial(unpack_parameters, self.family_, self._schema)
        posterior = PartitionPosterior(
            records, n_warmup=n_warmup, total_size=facts["n_rows"], unpack=unpack
        )
        self._clusters = Clusters.estimate(posterior)
        self.labels_ = self._clusters.labels.astype(np.intp)
        self.weights_ = np.bincount(self.labels_) / facts["n_rows"]
        self.groups_: np.ndarray = facts["group_names"]
        shape = len(self.groups_), len(self.weights_)
        self._group_counts, self._overall_weights = np.zeros(shape), np.zeros(shape[1])
        draws = self._clusters.draws
        for draw, alignment in zip(draws, self._clusters.alignments, strict=True):
            homes = alignment["homes"]
            cells = facts["groups"] * shape[1] + homes[draw.labels]
            np.add.at(self._group_counts.ravel(), cells, 1 / len(draws))
            self._overall_weights += np.bincount(homes, draw.weights, shape[1]) * (
                (1 - draw.new_share) / len(draws)
            )
        self.group_weights_ = self._group_counts / self._group_counts.sum(axis=1, keepdims=True)
        family = self.family_._build(self._schema.block()).core
        for name, parameter in unpack(self._clusters.fitted().cluster_parameters(family)).items():
            setattr(self, f"{name}_", parameter)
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
        log_joint = self._log_joint(X, groups)[:-1]
        shares = np.exp(log_joint - log_joint.max(axis=0))
        return np.asarray((shares / shares.sum(axis=0)).T)

    def score_samples(self, X: Any, *, groups: Any = None) -> np.ndarray:
        """The log predictive probability of each document's tokens, or density of each row."""
        if self._has_topics():
            return core.log_probabilities(*self._topic_arguments(X, groups))
        return np.asarray(np.logaddexp.reduce(self._log_joint(X, groups), axis=0))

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
        n = whole_number(n, "n", 1)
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
        if not isinstance(self.split_merge, bool | np.bool_):
            raise ValueError(f"split_merge must be True or False; got {self.split_merge!r}")
        if self.sampler != "auto":
            raise ValueError(f"the only sampler of this model is 'auto'; got {self.sampler!r}")
        return core.Moves(split_merge=bool(self.split_merge))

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

    def _log_joint(self, X: Any, groups: Any) -> np.ndarray:
        """(cluster, row), with a new cluster last."""
        import pandas as pd

        family = read_new_rows(self, self.family_, self._schema, X)
        log_joint = self._clusters.fitted().log_joint_densities(family, count_cores(self.n_jobs))
        if groups is None:
            return log_joint
        codes, names = checked_groups(groups, log_joint.shape[1])
        if self.groups_.dtype.kind == "U":
            names = names.astype(str)
        places = pd.Index(self.groups_).get_indexer(pd.Index(names))
        counts = np.where(places[:, None] < 0, 0, self._group_counts[places])
        # A group's own rows add to its prior masses, and so dilute all the others.
        masses = self._strength * np.maximum(self._overall_weights, 1e-300)
        lifts = np.log1p(np.pad(counts / masses, [(0, 0), (0, 1)]))
        lifts -= np.log1p(counts.sum(axis=1, keepdims=True) / self._strength)
        return np.asarray(log_joint + lifts[codes].T)
