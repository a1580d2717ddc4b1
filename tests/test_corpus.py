import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis.strategies import text
from scipy import io, sparse

from dimmix.cli import main
from dimmix.files.corpus import read_corpus
from dimmix.files.words import count_words
from dimmix.storage import load

TEXTS = ["The cat, the cat's dog; and a café.", "Dogs don't chase 3 cats, Cat", "dog or CAFÉ"]
WORDS = ["café", "cat", "cats", "chase", "dog", "dogs"]
COUNTS = [[1, 2, 0, 0, 1, 0], [0, 1, 1, 1, 0, 1], [1, 0, 0, 0, 1, 0]]
LDAC = "3 0:1 1:2 4:1\n4 1:1 2:1 3:1 5:1\n2 0:1 4:1\n"
MATRIX = "%%MatrixMarket matrix coordinate integer general\n"
FRAME = pd.DataFrame({"id": ["a", "b", "c"], "stars": [1, 5, 3], "review": TEXTS})


def assert_clean(corpus):
    assert corpus.vocabulary == WORDS
    assert corpus.counts.toarray().tolist() == COUNTS


def write(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(TEXTS),
        "\ufeff" + "\r\n\r\n".join(TEXTS) + "\r\n",
        "\n".join(TEXTS).replace("é", "e\u0301").replace("'", "’").replace(" ", "\xa0"),
    ],
)
def test_a_document_on_each_line(tmp_path, content):
    assert_clean(read_corpus(write(tmp_path, "lines.txt", content)))


def test_a_folder(tmp_path):
    for name, content in zip(["a.txt", "b.MD", "more/17"], TEXTS, strict=True):
        write(tmp_path, name, content.replace(", ", ",\n"))
    write(tmp_path, ".DS_Store", b"\0\xff")
    write(tmp_path, "scan.pdf", b"\xff")
    corpus = read_corpus(tmp_path)
    assert_clean(corpus)
    assert corpus.documents["file"].tolist() == ["a.txt", "b.MD", "more/17"]
    assert corpus.left_out["scan.pdf"] == "not a text file"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv", lambda path: FRAME.to_csv(path, index=False)),
        ("t.csv", lambda path: FRAME.to_csv(path, sep=";", encoding="utf-8-sig")),
        ("t.csv", lambda path: FRAME[["review"]].to_csv(path, index=False)),
        ("t.csv", lambda path: FRAME[["id", "review"]].to_csv(path, index=False)),
        ("t.csv", lambda path: FRAME.replace(", ", ",\n", regex=True).to_csv(path, index=False)),
        ("t.tsv", lambda path: FRAME.to_csv(path, sep="\t", index=False)),
        ("t.txt", lambda path: FRAME.to_csv(path, sep="\t", index=False)),
        ("t.xlsx", lambda path: FRAME.to_excel(path, index=False)),
        ("t.parquet", FRAME.to_parquet),
    ],
)
def test_a_tables_text_column(tmp_path, name, save):
    save(tmp_path / name)
    assert_clean(read_corpus(tmp_path / name))
    assert_clean(read_corpus(tmp_path / name, column="review"))


def test_missing_text_is_an_empty_document(tmp_path):
    corpus = read_corpus(write(tmp_path, "t.csv", "n,text\n1,red fox\n2,NA\n3,\n4,red hen\n"))
    assert corpus.counts.toarray().sum(axis=1).tolist() == [2, 0, 0, 2]


@pytest.mark.parametrize("name", ["c.ldac", "c.dat", "c.mtx", "dense.mtx", "c.txt"])
def test_counts(tmp_path, name):
    path = write(tmp_path, name, LDAC)
    if name in ("c.mtx", "dense.mtx", "c.txt"):
        with path.open("wb") as file:
            io.mmwrite(file, np.array(COUNTS) if name == "dense.mtx" else sparse.coo_array(COUNTS))
    assert read_corpus(path).vocabulary is None
    assert_clean(
        read_corpus(path, vocabulary=write(tmp_path, "words", "\r\n".join(WORDS) + "\n\n"))
    )
    write(tmp_path, f"{name}.vocab", "\n".join(WORDS))
    assert_clean(read_corpus(path))


def test_stop_words_and_rare_words(tmp_path):
    path = write(tmp_path, "lines.txt", "\n".join(TEXTS))
    assert {"the", "cat's"} < set(read_corpus(path, stop_words="none").vocabulary)
    listed = read_corpus(path, stop_words=str(write(tmp_path, "stop", "Dog\nthe, and\n")))
    assert {"dog", "the", "or"} & set(listed.vocabulary) == {"or"}
    common = read_corpus(path, min_documents=2)
    assert common.vocabulary == ["café", "cat", "dog"]
    assert "3 rare words" in common.left_out


def test_words_keep_their_marks():
    assert count_words(["हिन्दी भाषा, covid19 2nd"], None, 1)[1] == ["covid19", "भाषा", "हिन्दी"]


@settings(deadline=None, derandomize=True)
@given(text())
def test_any_text_gives_lower_case_words(content):
    counts, words, _ = count_words([content, "anchor"], "english", 1)
    assert counts.shape == (2, len(words))
    assert all(word == word.lower() and len(word.split()) == 1 for word in words)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.txt", " \n", {}, "the file is empty"),
        ("a.txt", "the and 12", {}, "no words, apart from stop words"),
        ("a.txt", "café".encode("cp1252"), {}, "--encoding"),
        ("a.txt", "cat".encode("utf-16-le"), {}, "not plain text"),
        ("a.txt", "cat", {"stop_words": "french"}, "--stop-words french: no such file"),
        ("a.pdf", "cat", {}, ".pdf files are not read"),
        ("a.csv", "n,pro,con\n1,very good,quite bad\n", {}, "'pro' or 'con'; choose with --column"),
        ("a.csv", "n,text\n1,cat\n", {"column": "body"}, "not among the columns"),
        ("a.csv", "n,m\n1,2\n", {}, "no column holds text"),
        ("a.dat", LDAC + "1 3:-2\n", {}, "line 4 is not LDA-C"),
        ("a.dat", LDAC + "2 3:2\n", {}, "line 4 promises 2 words, but lists 1"),
        ("a.dat", "1 999999999:1", {}, "past the limit"),
        ("a.mtx", MATRIX + "2 2 2\n1 1 1\n", {}, "not readable as Matrix Market"),
        ("a.mtx", MATRIX + "2 2 1\n3 1 1\n", {}, "not readable as Matrix Market"),
        ("a.csv", "a cat sat down\nthe dog ran off\n", {}, "name or the first document"),
        ("a.mtx", MATRIX + "2 2 99999999999\n1 1 1\n", {}, "too short"),
    ],
)
def test_bad_files_are_named(tmp_path, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        read_corpus(write(tmp_path, name, content), **options)


def test_a_fraction_is_not_cut_to_a_count(tmp_path):
    assert read_corpus(write(tmp_path, "a.mtx", MATRIX + "2 2 1\n1 1 1.5\n")).counts.sum() == 1.5


def test_a_vocabulary_of_the_wrong_length(tmp_path):
    with pytest.raises(ValueError, match=r"6 words, but .* lists 2"):
        read_corpus(write(tmp_path, "c.ldac", LDAC), vocabulary=write(tmp_path, "v", "a\nb"))


def test_the_command(tmp_path, capsys):
    rng = np.random.default_rng(0)
    themes = [["apple", "pear", "plum"], ["oak", "elm", "ash"]]
    texts = ["=" + " ".join(rng.choice(themes[row % 3 == 0], 20)) for row in range(60)]
    pd.DataFrame({"topic": range(61), "text": [*texts, ""]}).to_csv(tmp_path / "t.csv", index=False)

    def run(*options):
        with pytest.raises(SystemExit) as ending:
            main(["topics", str(tmp_path / "t.csv"), "--seed", "0", "--draws", "100", *options])
        assert ending.value.code == 0
        return capsys.readouterr().out

    assert "2 topics in 61 documents" in run()
    answer = json.loads(run("--json", "--out", str(tmp_path / "out")))
    assert [set(words[:3]) for words in answer["top_words"]] == list(map(set, themes))
    assert answer["weights"] == pytest.approx([2 / 3, 1 / 3], abs=0.01)
    documents = pd.read_csv(tmp_path / "out" / "documents.csv")
    assert documents["topic (2)"][:60].tolist() == [row % 3 == 0 for row in range(60)]
    assert documents["topic (2)"][60:].isna().all()
    assert documents["text"][0] == "'" + texts[0]
    words = pd.read_csv(tmp_path / "out" / "words.csv")
    assert words.groupby("topic")["probability"].sum().tolist() == pytest.approx([1, 1])
    assert load(tmp_path / "out" / "model.dimmix").top_words() == answer["top_words"]


def test_a_header_below_a_row_of_headings_is_not_taken_for_a_document(tmp_path):
    rows = [f"{at},{at % 5},the cat number {at} sat on a mat" for at in range(12)]
    (tmp_path / "a.csv").write_text("\n".join(["Details,Values,", "id,stars,review", *rows]))
    with pytest.raises(ValueError, match=r"'review' below it.*--skip-rows 1"):
        read_corpus(tmp_path / "a.csv")
    assert read_corpus(tmp_path / "a.csv", skip_rows=1).counts.shape[0] == 12
