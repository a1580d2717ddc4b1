import enum
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import dimmix
from dimmix import files
from dimmix.cli import options, results

if TYPE_CHECKING:
    import pandas as pd

    from dimmix.estimators.hierarchical import Hierarchical
    from dimmix.files.corpus import Corpus

_TEXT = "Reading the documents"
_WORDS_SHOWN = 10
_WORDS_LISTED = 100

Column = Annotated[str | None, Option(help="A table's column of text.", rich_help_panel=_TEXT)]
Vocabulary = Annotated[
    Path | None,
    Option(metavar="FILE", help="The counts' words, one on each line.", rich_help_panel=_TEXT),
]
StopWords = Annotated[
    str, Option(help="Words to leave out: english, none, or a file.", rich_help_panel=_TEXT)
]
MinDocuments = Annotated[
    int | None,
    Option(help="Leave out words that are in fewer; usually 2.", rich_help_panel=_TEXT),
]


class Model(enum.StrEnum):
    HMFM = "hmfm"
    HDP = "hdp"


def command(
    path: Annotated[
        Path,
        Argument(
            help="A folder of text files, a file with a document on each line, a table with a "
            "column of text, or LDA-C or Matrix Market counts."
        ),
    ],
    run: options.Run,
    layout: options.Layout,
    model: Annotated[Model, Option(help="The prior on topics.")] = Model.HMFM,
    column: Column = None,
    vocabulary: Vocabulary = None,
    stop_words: StopWords = "english",
    min_documents: MinDocuments = None,
) -> None:
    """Count the topics in some documents."""
    corpus = files.read_corpus(
        path,
        column=column,
        vocabulary=vocabulary,
        stop_words=stop_words,
        min_documents=min_documents,
        **vars(layout),
    )
    topics = getattr(dimmix, model.name)()
    results.fit(topics, run, corpus.counts, vocabulary=corpus.vocabulary)
    results.deliver(
        topics,
        run,
        answer={
            "n_documents": corpus.counts.shape[0],
            "n_words": corpus.counts.shape[1],
            "n_tokens": int(corpus.counts.sum()),
            "top_words": topics.top_words(_WORDS_SHOWN),
        },
        tables=lambda: _tables(topics, corpus),
        left_out=corpus.left_out,
        source=path,
    )


def _tables(model: "Hierarchical", corpus: "Corpus") -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    numbers = np.arange(model.n_clusters_)
    listed = np.array(model.top_words(_WORDS_LISTED), dtype=object)
    mixes = model.transform(corpus.counts)
    lengths = np.asarray(corpus.counts.sum(axis=1)).ravel().astype(int)
    main_topics = pd.Series(mixes.argmax(axis=1), dtype="Int64").mask(lengths == 0)
    shares = {f"topic {topic}": mixes[:, topic].round(4) for topic in numbers}
    with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
        documents = results.beside(
            corpus.documents, {"tokens": lengths, "topic": main_topics, **shares}
        )
    return {
        "topics": pd.DataFrame(
            {
                "topic": numbers,
                "share": model.weights_,
                "top_words": [" ".join(map(str, words[:_WORDS_SHOWN])) for words in listed],
            }
        ),
        "words": pd.DataFrame(
            {
                "topic": numbers.repeat(listed.shape[1]),
                "word": listed.ravel(),
                "probability": -np.sort(-model.components_)[:, : listed.shape[1]].ravel(),
            }
        ),
        "documents": documents,
    }
