"""The posterior of a topic model, and the topics that sum it up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dimmix._core import mixtures as core
from dimmix.posterior.partitions import PartitionPosterior
from dimmix.running.record import Record, Snapshot

_MOST_DRAWS = 32  # of each chain
_LEAST_AGREEMENT = 0.9


class TopicPosterior(PartitionPosterior):
    """Its clusters are topics, and its rows are the corpus's tokens.

    Attributes
    ----------
    token_words : (n_tokens,)
        The word of each token of ``labels``. They run document by document.
    """

    def __init__(
        self, records: list[Record], *, token_words: np.ndarray, n_words: int, **arguments: Any
    ) -> None:
        super().__init__(records, unpack=_as_topics, total_size=len(token_words), **arguments)
        self.token_words = token_words
        self._n_words = n_words

    @property
    def parameters(self) -> dict[str, np.ndarray]:
        """``components``: (chain, kept draw, topic, word), padded with NaN. They are the topics'
        means given each draw's labels."""

        def topics(draw: Snapshot) -> np.ndarray:
            counts = np.full((len(draw.weights), self._n_words), draw.hyperparameters[0])
            self._add_tokens(draw.labels, counts)
            return np.asarray(counts / counts.sum(axis=1, keepdims=True))

        return self._unpack(self._padded(topics, np.nan))

    def _add_tokens(self, labels: np.ndarray, counts: np.ndarray) -> None:
        np.add.at(counts.ravel(), labels.astype(np.intp) * self._n_words + self.token_words, 1.0)


def _as_topics(stored: np.ndarray) -> dict[str, np.ndarray]:
    return {"components": stored}


@dataclass(frozen=True, eq=False)
class Topics:
    """Averages over aligned draws, by falling share of the tokens."""

    components: np.ndarray  # (topic, word)
    shares: np.ndarray  # of the tokens
    weights: np.ndarray  # in the measure from which documents draw their topics

    @classmethod
    def estimate(cls, posterior: TopicPosterior) -> "Topics":
        """Each topic of a draw joins the reference draw's topic that holds most of its tokens.

        Chains can settle on different topics, and a blend of those is neither's. So another chain
        counts only if it agrees with the reference about as well as the reference's own does.
        """
        own, reference = _reference(posterior)
        n_topics, labels = len(reference.weights), reference.labels.astype(np.int32)
        counts, weights = np.zeros((n_topics, posterior._n_words)), np.zeros(n_topics)
        smoothing = 0.0

        def homes(draw: Snapshot) -> np.ndarray:
            return core.align(draw.labels, labels)["homes"]

        def agreement(draw: Snapshot) -> float:
            return float(np.mean(homes(draw)[draw.labels] == labels))

        chains = [_spaced(chain) for chain in posterior._snapshots]
        least = _LEAST_AGREEMENT * min(map(agreement, (chains[own][0], chains[own][-1])))
        draws = [reference]
        for number, chain in enumerate(chains):
            if number == own or agreement(chain[-1]) >= least:
                draws += [draw for draw in chain if draw is not reference]
        for draw in draws:
            home = homes(draw)
            posterior._add_tokens(home[draw.labels], counts)
            weights += np.bincount(home, draw.weights, n_topics)
            smoothing += draw.hyperparameters[0]

        sizes = counts.sum(axis=1)
        order = np.argsort(-sizes, kind="stable")
        components = counts[order]
        components += smoothing
        components /= components.sum(axis=1, keepdims=True)
        return cls(components, sizes[order] / sizes.sum(), weights[order] / weights.sum())


def _reference(posterior: TopicPosterior) -> tuple[int, Snapshot]:
    """The kept draw whose count is likeliest; of those, the nearest to its chain's middle."""
    pmf, middle = posterior.pmf(), posterior.n_draws / 2
    return min(
        ((number, draw) for number, chain in enumerate(posterior._snapshots) for draw in chain),
        key=lambda pair: (-pmf[len(pair[1].weights)], abs(pair[1].draw - middle)),
    )


def _spaced(draws: list[Snapshot]) -> list[Snapshot]:
    return [
        draws[at] for at in np.linspace(0, len(draws) - 1, min(len(draws), _MOST_DRAWS), dtype=int)
    ]
