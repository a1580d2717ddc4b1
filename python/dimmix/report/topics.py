"""The findings of a topic model."""

from typing import Any

from dimmix import plots
from dimmix.plots._style import colour
from dimmix.report.parts import Cell, Section, Table, fine_percent, heads, panels, picture
from dimmix.summaries.topics import topic_notes
from dimmix.text import counted

_MOST_TOPICS = 200
_MOST_PANELS = 9
_WORDS = 10


def extent(model: Any) -> str:
    return counted(model._n_documents, "document")


def notes(model: Any) -> list[str]:
    tokens, words = model.posterior_._total_size, model.components_.shape[1]
    return [
        *topic_notes(model),
        f"The documents hold {counted(tokens, 'token')} of {counted(words, 'different word')}",
    ]


def sections(model: Any, X: Any) -> list[Section]:
    rows = [
        [
            Cell(str(topic), swatch=colour(topic)),
            Cell(fine_percent(model.weights_[topic])),
            Cell(", ".join(map(str, words)), is_prose=True),
        ]
        for topic, words in enumerate(model.top_words(_WORDS)[:_MOST_TOPICS])
    ]
    caption = "A topic's share is of all the tokens, that is, of every occurrence of every word."
    if not model._vocabulary:
        caption += " The model was given no vocabulary, so words appear as column numbers."
    if model.n_clusters_ > len(rows):
        caption += f" Not shown: {counted(model.n_clusters_ - len(rows), 'smaller topic')}."
    head = [*heads("Topic", "Share"), Cell("Likeliest words", is_prose=True)]
    axes = panels(
        min(model.n_clusters_, _MOST_PANELS), 2.0, across=2 if model.n_clusters_ == 4 else 3
    )
    for topic, ax in enumerate(axes):
        plots.topic_words(model, topic, n_words=8, ax=ax)
    bars = picture(
        axes[0],
        "The largest topics' words",
        "The largest topics. A bar is a word's probability in the topic, and a tick is its "
        "probability in all the documents: the wider the gap, the more it marks the topic out.",
    )
    return [Section("What the topics are", [Table(head, rows, caption), bars])]
