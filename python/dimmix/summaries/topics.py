"""The summary of a topic model."""

from typing import TYPE_CHECKING

from dimmix.summaries.counts import framed
from dimmix.text import counted, printable, table

if TYPE_CHECKING:
    from dimmix.estimators.hierarchical import Hierarchical

_MOST_TOPICS = 30
_WORDS = 8


def topic_summary(model: "Hierarchical") -> str:
    posterior, (n_topics, n_words) = model.posterior_, model.components_.shape
    corpus = (
        f"{counted(model._n_documents, 'document')}, with "
        f"{counted(posterior._total_size, 'token')} of {counted(n_words, 'word')}"
    )
    shares = [[str(topic), f"{share:.1%}"] for topic, share in enumerate(model.weights_)]
    words = [", ".join(map(printable, top)) for top in model.top_words(_WORDS)]
    heading = "top words" if model._vocabulary else "top words, by column"
    rows = zip(table([["topic", "share"], *shares]), [heading, *words], strict=True)
    lines = [f"{left}  {right}" for left, right in rows][: _MOST_TOPICS + 1]
    if n_topics > _MOST_TOPICS:
        rest = counted(n_topics - _MOST_TOPICS, "smaller topic")
        lines.append(f"  and {rest}, with {model.weights_[_MOST_TOPICS:].sum():.0%} of the tokens")
    return framed(model, "topic", n_topics, corpus, lines, topic_notes(model))


def topic_notes(model: "Hierarchical") -> list[str]:
    return [f"Model: {model._process_text}; {model.family_._describe()}"]
