import enum
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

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
    seed: options.Seed = None,
    out: options.Out = None,
    as_json: options.Json = False,
    model: Annotated[Model, Option(help="The prior on topics.")] = Model.HMFM,
    chains: options.Chains = 4,
    draws: options.Draws = None,
    thin: options.Thin = 1,
    jobs: options.Jobs = -1,
    max_time: options.MaxTime = None,
    checkpoint: options.Checkpoint = None,
    scheduler: options.Scheduler = None,
    column: Column = None,
    vocabulary: Vocabulary = None,
    stop_words: StopWords = "english",
    min_documents: MinDocuments = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    header: options.Header = None,
    skip_rows: options.SkipRows = 0,
    encoding: options.Encoding = "utf-8-sig",
) -> None:
    """Count the topics in some documents."""
    from dimmix.files.corpus import read_corpus

    corpus = read_corpus(
        path,
        column=column,
        vocabulary=vocabulary,
        stop_words=stop_words,
        min_documents=min_documents,
        encoding=encoding,
        sheet=sheet,
        separator=separator,
        header=header,
        skip_rows=skip_rows,
    )
    from dimmix.estimators.hierarchical_models import HDP, HMFM

    topics = (HMFM if model is Model.HMFM else HDP)(
        random_state=seed,
        n_chains=chains,
        n_draws=draws,
        thin=thin,
        n_jobs=jobs,
        max_time=max_time,
        checkpoint=checkpoint,
    )
    results.fit(topics, corpus.counts, vocabulary=corpus.vocabulary, out=out, scheduler=scheduler)
    results.deliver(
        topics,
        answer={
            "n_documents": corpus.counts.shape[0],
            "n_words": corpus.counts.shape[1],
            "n_tokens": int(corpus.counts.sum()),
            "n_clusters": topics.n_clusters_,
            "n_clusters_pmf": topics.posterior_.pmf().tolist(),
            "weights": topics.weights_.tolist(),
            "top_words": topics.top_words(_WORDS_SHOWN),
        },
        tables={} if out is None else _tables(topics, corpus),
        left_out=corpus.left_out,
        out=out,
        as_json=as_json,
        source=path,
    )


def _tables(model: "Hierarchical", corpus: "Corpus") -> dict[str, "pd.DataFrame"]:
    import numpy as np
    import pandas as pd

    posterior, numbers = model.posterior_, np.arange(model.n_clusters_)
    listed = np.array(model.top_words(_WORDS_LISTED), dtype=object)
    mixes = model.transform(corpus.counts)
    lengths = np.asarray(corpus.counts.sum(axis=1)).ravel().astype(int)
    main_topics = pd.Series(mixes.argmax(axis=1), dtype="Int64").mask(lengths == 0)
    shares = {f"topic {topic}": mixes[:, topic].round(4) for topic in numbers}
    with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
        documents = results.beside(
            corpus.documents, {"tokens": lengths, "topic": main_topics, **shares}
        )
    counts = {"probability": posterior.pmf(), "monte_carlo_error": posterior.pmf_error()}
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
        "n_clusters": pd.DataFrame(counts).rename_axis("n_clusters").reset_index().iloc[1:],
    }
