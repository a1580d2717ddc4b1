import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimmix.files import screen_columns

N = 30
SHUFFLED = np.random.default_rng(0).permutation(N)


def screen(name, cells):
    return screen_columns(pd.DataFrame({name: cells, "other": 0.5}))


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("X", np.arange(1, N + 1), "row numbers"),
        ("index", SHUFFLED, "row numbers"),
        ("Unnamed: 0", [3, 8, 9], "row numbers"),
        ("PatientID", 1000 + 7 * SHUFFLED, "identifier"),
        ("Sample Number", SHUFFLED // 2, "identifier"),
        ("case_id", ["12", "13", "14b"], "identifier"),
        ("tag", [f"N{i}A" for i in SHUFFLED], "identifier"),
        ("when", pd.date_range("2024-01-01", periods=3, tz="UTC"), "dates"),
        ("when", ["2024-01-02", "2024-01-02T10:30:00Z", "NA"], "dates"),
        ("when", ["1/2/24", "31.12.2024", "3 March 2024", "Mar 3, 2024"] * 2, "dates"),
        ("visit_date", [20240102, 20231231], "dates"),
        ("Date Egg", [39397, 39402], "dates"),
        ("said", [f"it was seen {i} times today" for i in range(N)], "free text"),
        ("Comments", ["Nest never seen again.", None, "Not enough blood."] * 5, "free text"),
        ("blank", ["", "NA", None], "empty"),
        ("blank", [np.nan] * 3, "empty"),
        ("vector", [[1, 2], [3, 4]], "lists"),
    ],
)
def test_columns_that_only_label_the_rows_are_left_out(name, cells, reason):
    screening = screen(name, cells)
    assert screening.left_out == {name: reason}
    assert list(screening.frame) == ["other"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("dose", [1, 2, 3, 4, 5]),
        ("year", np.arange(1990, 1990 + N)),
        ("rank", SHUFFLED),
        ("lipid", 100 + SHUFFLED),
        ("ID", [1.5, 2.25, 3.0]),
        ("index", [88, 104, 97]),
        ("NO", [12, 40, 31]),
        ("laying date", [120, 131, 125]),
    ],
)
def test_measurements_are_kept(name, cells):
    np.testing.assert_array_equal(screen(name, cells).frame[name], cells)


@settings(deadline=None, derandomize=True, max_examples=50)
@given(st.sets(st.integers(2, 10**12), min_size=1, max_size=40), st.sampled_from([int, str]))
def test_sorted_distinct_measurements_are_kept(values, kind):
    cells = [kind(value) for value in sorted(values)]
    assert screen("mass", cells).frame["mass"].tolist() == sorted(values)


@pytest.mark.parametrize("form", ["{} mm", "{}%", "${}"])
def test_a_shared_unit_is_removed(form):
    cells = [form.format(i + 0.5) for i in range(N)]
    np.testing.assert_array_equal(screen("x", cells).frame["x"], np.arange(N) + 0.5)


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        (["Male", "male ", "Male", "Female", "NA"], ["Female", "Male"]),
        (["caf\u00e9", "cafe\u0301", "tea"], ["café", "tea"]),
        (["AA", "Aa", "aa"] * 2, ["AA", "Aa", "aa"]),
        (["1st", "2nd", "3rd"] * 2, ["1st", "2nd", "3rd"]),
        (["None", "Mild", "-"] * 2, ["-", "Mild", "None"]),
        ([True, False, True], [False, True]),
        (pd.Categorical([3, 1, 2]), [1, 2, 3]),
    ],
)
def test_categories(cells, categories):
    assert list(screen("x", cells).frame["x"].cat.categories) == categories


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, "oops", 2], "row 1, column 'x': 'oops' is text"),
        ([f"{i}.5" for i in range(N)] + ["<0.1"] * 2 * N, "row 30, column 'x': '<0.1'"),
        ([f"{i} mm" for i in range(N)] + ["2 cm"], "row 30, column 'x': '2 cm'"),
        (["1.5", "2.5", "3,5"], "row 2, column 'x': '3,5'"),
        ([1, np.inf], "row 1, column 'x': 'inf' is infinite"),
        ([1j, 2], "complex"),
    ],
)
def test_unusable_cells_are_named(cells, message):
    with pytest.raises(ValueError, match=message):
        screen("x", cells)


def test_index_labels_and_nullable_types_carry_over():
    frame = pd.DataFrame({0: pd.array([4, None], "Int64"), 1: ["2.5", None]}, index=["a", "a"])
    expected = pd.DataFrame({0: [4, np.nan], 1: [2.5, np.nan]}, index=["a", "a"])
    pd.testing.assert_frame_equal(screen_columns(frame).frame, expected)
