"""Topics and their words."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dimmix import arguments as check
from dimmix.plots import _style as style
from dimmix.plots._models import Subject, require

_MOST_BARS = 40


def topics(
    model: Any,
    *,
    n_topics: int = 20,
    n_words: int = 4,
    vocabulary: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """The largest topics' shares of the tokens, each named by its likeliest words."""
    require(model, Subject.TOPIC, "topics")
    shares = model.weights_[: check.count(n_topics, "n_topics", 1, _MOST_BARS)]
    words = model.top_words(check.count(n_words, "n_words", 1), vocabulary)[: len(shares)]
    names = [f"{topic}: {', '.join(map(str, top))}" for topic, top in enumerate(words)]
    ax = style.axes(ax)
    _bars(ax, shares, names, style.colours(np.arange(len(shares))), most=48)
    ax.set_xlabel("share of the tokens")
    if len(shares) < model.n_clusters_:
        style.note(ax, f"the largest {len(shares)} of {model.n_clusters_:,} topics")
    return ax


def topic_words(
    model: Any, topic: int = 0, *, n_words: int = 10, vocabulary: Any = None, ax: Axes | None = None
) -> Axes:
    """One topic's likeliest words. A tick marks each word's probability in the whole corpus."""
    require(model, Subject.TOPIC, "topic_words")
    topic = check.count(topic, "topic", 0, model.n_clusters_ - 1)
    order = np.argsort(-model.components_[topic], kind="stable")
    top = order[: check.count(n_words, "n_words", 1, _MOST_BARS)]
    words = model._words(vocabulary, "plots.topic_words")
    ax = style.axes(ax)
    _bars(
        ax, model.components_[topic, top], [words[at] for at in top], style.colour(topic), most=18
    )
    ax.plot(model.weights_ @ model.components_[:, top], range(len(top)), "|", color=style.INK)
    ax.set_title(f"topic {topic} ({model.weights_[topic]:.1%})", loc="left", fontsize="medium")
    return ax


def _bars(ax: Axes, shares: np.ndarray, names: list[Any], fills: Any, most: int) -> None:
    ax.barh(range(len(shares)), shares, color=fills)
    style.name_ticks(ax.yaxis, names, most)
    ax.set_ylim(len(shares) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
