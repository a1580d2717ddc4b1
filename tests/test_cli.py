import json
import subprocess
import sys

import pandas as pd
import pytest

from dimmix.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        return ending.value.code, capsys.readouterr().out

    return run


@pytest.fixture
def csv(blobs, tmp_path):
    names = [f"=bird-{row:03}" for row in range(300)]
    frame = pd.DataFrame({"id": names, "cluster": blobs[0][:, 0], "width": blobs[0][:, 1]})
    frame.to_csv(tmp_path / "birds.csv", index=False)
    return tmp_path / "birds.csv"


def test_demo(run):
    code, output = run("demo")
    assert code == 0
    assert "clusters in 82 rows" in output
    assert "Converged" in output


def test_json_and_result_files(run, csv, blobs, tmp_path):
    code, output = run("cluster", csv, "--seed", 0, "--json", "--out", tmp_path / "a" / "b")
    answer = json.loads(output)
    assert code == 0
    assert (answer["n_rows"], answer["n_clusters"], answer["converged"]) == (300, 2, True)
    assert answer["columns"] == ["cluster", "width"]
    assert answer["n_clusters_pmf"][2] > 0.8
    assert list(answer["left_out"]) == ["id"]
    labels = pd.read_csv(tmp_path / "a" / "b" / "labels.csv")
    assert list(labels.columns) == ["id", "cluster", "width", "cluster (2)", "probability"]
    assert (labels["cluster (2)"] == blobs[1]).all()
    assert labels["id"][0] == "'=bird-000"
    assert run("cluster", csv, "--seed", 0, "--json")[1] == output


def test_a_column_can_be_left_out(run, csv):
    _, output = run("cluster", csv, "--seed", 0, "--ignore", "cluster")
    assert output.startswith("1 cluster in 300 rows and 1 column.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "data.csv"),
        ("a,b\n", "no rows"),
        ("a,b\n1.5,2\n3.5,inf\n", "line 3"),
        ("a,b\n" + "1.5,2\n2.5,7\n" * 10 + "3.5,oops\n", "oops"),
    ],
)
def test_bad_files_get_one_line(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "data.csv").write_text(text)
    command = [sys.executable, "-m", "dimmix", "cluster", tmp_path / "data.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


def test_out_must_be_a_folder(run, csv):
    assert "--out takes a folder" in run("cluster", csv, "--out", csv)[0]
