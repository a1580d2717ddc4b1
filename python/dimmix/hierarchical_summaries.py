"""The text of ``summary()`` for topics and for rows in groups."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from dimmix.summaries import count_lines, mixture_summary, run_line
from dimmix.text import counted, table

if TYPE_CHECKING:
    from dimmix.estimators.hierarchical import Hierarchical

_MOST_TOPICS = 30
_WORDS = 8
_MOST_GROUPS = 12
_MOST_CLUSTERS = 10


def topic_summary(model: "Hierarchical", most_topics: int = _MOST_TOPICS) -> str:
    posterior, (n_topics, n_words) = model.posterior_, model.components_.shape
    corpus = (
        f"{counted(model._n_documents, 'document')}, with "
        f"{counted(posterior._total_size, 'token')} of {counted(n_words, 'word')}"
    )
    shares = [[str(topic), f"{share:.1%}"] for topic, share in enumerate(model.weights_)]
    words = [", ".join(map(_printable, top)) for top in model.top_words(_WORDS)]
    heading = "top words" if model._vocabulary else "top words, by column"
    rows = zip(table([["topic", "share"], *shares]), [heading, *words], strict=True)
    lines = [f"{left}  {right}" for left, right in rows][: most_topics + 1]
    if n_topics > most_topics:
        rest = counted(n_topics - most_topics, "smaller topic")
        lines.append(f"  and {rest}, with {model.weights_[most_topics:].sum():.0%} of the tokens")
    return "\n".join(
        [
            f"{counted(n_topics, 'topic')} in {corpus}.",
            *count_lines(posterior, "topic", n_topics),
            "",
            *lines,
            "",
            f"Model: {model._process_text}; {model.family_._describe()}.",
            run_line(posterior),
        ]
    )


def grouped_summary(model: "Hierarchical") -> str:
    """A mixture's summary, with the groups' proportions before its last paragraph."""
    clusters, _, ending = mixture_summary(cast(Any, model)).rpartition("\n\n")
    sizes = model._group_counts.sum(axis=1).round()
    shown = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_GROUPS])
    shares = model.group_weights_[:, :_MOST_CLUSTERS]
    rows = [["group", "rows", *map(str, range(shares.shape[1]))]]
    rows += [
        [_printable(model.groups_[at]), f"{sizes[at]:,.0f}", *(f"{one:.0%}" for one in shares[at])]
        for at in shown
    ]
    lines = table(rows)
    if len(sizes) > len(shown):
        lines.append(f"  and {counted(len(sizes) - len(shown), 'more group')}")
    lines.append("  (each cluster's share of the group's rows)")
    return "\n\n".join([clusters, "\n".join(lines), ending])


def _printable(name: Any) -> str:
    text = str(name)
    return text if text.isprintable() else repr(text)
