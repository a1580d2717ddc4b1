"""From texts to counts of words."""

import re
import unicodedata
from functools import cache
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from dimmix.text import counted

_MANY_DOCUMENTS = 20
_ENGLISH_ENDINGS = re.compile(r"'(s|d|m|ll|re|ve)$|.*n't$")


def count_words(
    texts: list[str], stop_words: Any, min_documents: int | None
) -> tuple[Any, list[str], dict[str, str]]:
    """Sparse counts, their words, and what was left out.

    ``stop_words`` is "english", None or a list. Words in fewer than ``min_documents`` are dropped:
    by default 2, or 1 in a small corpus.
    """
    if min_documents is None:
        min_documents = 2 if len(texts) >= _MANY_DOCUMENTS else 1
    if min_documents < 1:
        raise ValueError(f"--min-documents must be at least 1; got {min_documents}")
    is_english = stop_words == "english"
    stopped = ENGLISH_STOP_WORDS if is_english else set(_words(" ".join(stop_words or [])))

    def analyse(text: str) -> list[str]:
        words = _words(text)
        if is_english:
            words = [_ENGLISH_ENDINGS.sub("", word) if "'" in word else word for word in words]
        return [word for word in words if len(word) > 1 and word not in stopped]

    if not any(map(analyse, texts)):
        besides = ", apart from stop words (see --stop-words)" if any(map(_words, texts)) else ""
        raise ValueError(f"the documents hold no words{besides}")
    vectorizer = CountVectorizer(analyzer=analyse, dtype=np.int32)
    counts = vectorizer.fit_transform(texts)
    kept = np.bincount(counts.indices) >= min_documents
    if not kept.any():
        raise ValueError(f"no word is in {min_documents} documents; lower --min-documents")
    left_out = {}
    if stopped:
        left_out["stop words"] = "English" if is_english else "as listed"
    if not kept.all():
        left_out[counted(int((~kept).sum()), "rare word")] = (
            f"in fewer than {min_documents} documents"
        )
    return counts[:, kept], vectorizer.get_feature_names_out()[kept].tolist(), left_out


def _words(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("\xad", "")
    return _word_pattern().findall(plain)


@cache
def _word_pattern() -> re.Pattern[str]:
    """A letter, then letters, digits and inner apostrophes. Many scripts write vowels as marks,
    which ``\\w`` leaves out."""
    planes = map(chr, range(0x300, 0x20000))
    marks = "".join(one for one in planes if unicodedata.category(one)[0] == "M")
    rest = rf"[^\W_]*(?:(?:(?=[^\x00-\x7f])[{marks}]+|'(?=[^\W\d_]))[^\W_]*)*"
    return re.compile(rf"(?<![^\W_])[^\W\d_]{rest}")
