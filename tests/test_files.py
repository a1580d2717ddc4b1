import csv
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dimmix.files import read_table, write_table

CLEAN = "kind,length,mass\na,1.5,3750\nb,-2.25,NA\na,0.125,4100\nb,4,950\n"
EXPECTED = pd.DataFrame(
    {
        "kind": pd.Categorical(["a", "b", "a", "b"]),
        "length": [1.5, -2.25, 0.125, 4.0],
        "mass": [3750, np.nan, 4100, 950],
    }
)
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="data.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(tmp_path / name, **options)

    return read_text


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


SAME_TABLE = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("3750", "3.750").replace("4100", "4.100"),
    "thousands spaces": SEMICOLONS.replace("3750", "3\u00a0750"),
    "thousands commas": CLEAN.replace("3750", '"3,750"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Field survey, 2024\n\n" + CLEAN,
    "padded title": "Field survey,,\n" + CLEAN,
    "export details": "Site:,North\nRows:,4\n\n" + CLEAN,
    "comments": "# made by a, b, c\n# in May\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\nb", "\n\n  \n,,\nb") + ",,\n\n",
    "padding": CLEAN.replace(",", " , "),
    "quotes": "\n".join('"' + '", "'.join(line.split(",")) + '"' for line in CLEAN.split()),
    "empty cell": CLEAN.replace("NA", ""),
    "dash": CLEAN.replace("NA", "-"),
    "brackets": CLEAN.replace("-2.25", "(2.25)"),
    "trailing minus": CLEAN.replace("-2.25", "2.25-"),
    "ruled header": CLEAN.replace("mass\n", "mass\n-,-,-\n"),
    "minus sign": CLEAN.replace("-", "−"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.split()),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_text_as_people_save_it_gives_the_clean_table(read, form):
    table = read(SAME_TABLE[form], "data.txt")
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert table.left_out == {}


@pytest.mark.parametrize(
    ("text", "options", "rows"),
    [
        ("1.5\n2\n3.5\n", {}, [[1.5], [2], [3.5]]),
        ("Galaxies\n\nspeed\n1.5\n2\n", {}, [[1.5], [2]]),
        ("speed\n1,5\n2\n3,25\n", {}, [[1.5], [2], [3.25]]),
        ("1,5\n2,5\n", {"decimal": ","}, [[1.5], [2.5]]),
        ("1,5\n2,5\n", {"separator": ","}, [[1, 5], [2, 5]]),
        ("x,y\n1,5\n2,5\n", {}, [[1, 5], [2, 5]]),
        (" 1.5  2e3\n-3\t4\n5 6\n", {}, [[1.5, 2000], [-3, 4], [5, 6]]),
        ("1,5 2,5\n3,5 4,5\n", {}, [[1.5, 2.5], [3.5, 4.5]]),
        ("0,1\n1.5,2.5\n3.5,4.5\n", {}, [[1.5, 2.5], [3.5, 4.5]]),
        (",x\n0,1.5\n1,2.5\n", {}, [[1.5], [2.5]]),
        ("0,1\n1,1\n1,0\n0,0\n", {"separator": ","}, [[0, 1], [1, 1], [1, 0], [0, 0]]),
        ('"x" "y"\n"1" 1.5 2\n"2" 3.5 4\n', {}, [[1.5, 2], [3.5, 4]]),
        ("1.5,,\n2,3,4\n5,6,7\n", {}, [[1.5, np.nan, np.nan], [2, 3, 4], [5, 6, 7]]),
        ("x,y\n1.234,2\n5.678,3\n", {}, [[1.234, 2], [5.678, 3]]),
        ("x;y\n1.234;2\n", {"decimal": ","}, [[1234, 2]]),
        ("x\ty\n1,234\t2\n", {"decimal": ","}, [[1.234, 2]]),
        ("400.5,401\n1.5,2\n", {"header": True}, [[1.5, 2]]),
        ("a,b\nx,y\n1.5,2\n", {"skip_rows": 1}, [[1.5, 2]]),
        ("x,y\n1,low\n2,3\n4,5\n", {"ignore": ["y"]}, [[1], [2], [4]]),
        ("é\n1.5\n".encode("utf-16"), {"encoding": "utf-16"}, [[1.5]]),
    ],
)
def test_numeric_layouts(read, text, options, rows):
    np.testing.assert_array_equal(read(text, **options).frame, rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\n \n", "no rows"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n\n3,-inf\n", "line 4, column 'y': '-inf' is infinite"),
        ("x,y\n1,2\n3,1e999\n", "line 3, column 'y': '1e999' is infinite"),
        ("x,y\n1,2\n3,oops\n5,6\n7,8\n", "line 3, column 'y': 'oops' is text"),
        ("x,y\nmm,g\n1,2\n5,6\n7,8\n", "line 2, column 'x'.*--skip-rows 1"),
        ("x,y\n1.5,2\n3\n5,6\n7,8\n", "line 3 has 1 cell where the table has 2"),
        ("x,y\n1,2\n3,4,5\n5,6\n7,8\n", "line 3 has 3 cells"),
        ("x,y\n1.5,2,3\n4.5,5,6\n", "line 2 has 3 cells"),
        ('x,y\n1,"a\n2,b\n3,c\n', "line 2 has a quote"),
        ('x,y\n"1,234",2\n"5,678",3\n', "line 2, column 'x': '1,234'.*--decimal"),
        ("x;y\n1.234;2\n5.678;3\n", "line 2, column 'x': '1.234'.*--decimal"),
        ("x\n1,5\n2,5\n", "--separator , .*--decimal"),
        ("land,2019,2020\nPeru,1,2\nChad,3,4\n", "line 1 .*--header or --no-header"),
        ("1,oops,3\n4,5,6\n7,8,9\n", "line 1 .*--header or --no-header"),
        ("k,x\na,1\na,2\nTotal,3\n", "line 4 is a summary"),
        ("who\nAnn\nBo\nCy\n", r"no column holds .*'who' \(identifier\)"),
        ("é,y\n1,2\n".encode("cp1252"), "--encoding"),
    ],
)
def test_bad_files_get_one_line_that_names_the_cause(read, text, message):
    with pytest.raises(ValueError, match=message) as caught:
        read(text)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "message"),
    [("a.xlsx", "Excel"), ("a.parquet", "Parquet"), ("a.npy", "NumPy"), ("a.xls", "save the")],
)
def test_files_that_are_not_what_their_names_say(read, name, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN, name)


def test_missing_file(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv: no such file"):
        read_table(tmp_path / "absent.csv")


def test_source_keeps_the_text_and_rows_keep_their_lines(read):
    table = read('Title\n\nid,x,x,note\n007,1.50,NA,"two\nlines"\n\n008,2e0,3,\n')
    assert table.source.to_numpy().tolist() == [
        ["007", "1.50", "NA", "two\nlines"],
        ["008", "2e0", "3", ""],
    ]
    assert list(table.source.columns) == ["id", "x", "x (2)", "note"]
    assert table.left_out["id"] == "identifier"
    assert [table.row_name(0), table.row_name(1)] == ["line 4", "line 7"]


def test_workbook_with_notes_a_title_and_a_margin(tmp_path):
    rows = [["a", 1.5, 3750], ["b", "-2,25", "#N/A"], [], ["a", 0.125, "4100"], ["b", 4, 950]]
    data = [["Survey"], [], *([None, *row] for row in [list(EXPECTED), *rows])]
    table = read_table(save_workbook(tmp_path / "a.XLSX", notes=[["Read me"]], data=data))
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert table.row_name(2) == "row 7"


def test_workbook_with_two_tables_needs_a_sheet(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", one=[["x"], [1]], two=[["x", "y"], [1.234, "2,5"]])
    with pytest.raises(ValueError, match=r"'one', 'two'.*--sheet"):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'three'"):
        read_table(path, sheet="three")
    assert read_table(path, sheet="two").frame.to_numpy().tolist() == [[1.234, 2.5]]


def test_parquet_carries_its_index(tmp_path):
    EXPECTED.set_axis(list("pqrs")).to_parquet(tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert list(table.source.iloc[:, 0]) == list("pqrs")


def test_arrays(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.array([[1.5, 2], [3, np.nan]], dtype=">f4"))
    np.testing.assert_array_equal(read_table(path).frame, [[1.5, 2], [3, np.nan]])
    for array, message in [
        (np.array([{}], dtype=object), "not a NumPy array of numbers"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.zeros((0, 2)), "no rows"),
        (np.array([1, np.inf]), "row 2, column 'column 1'"),
    ]:
        np.save(path, array)
        with pytest.raises(ValueError, match=message):
            read_table(path)


@settings(deadline=None, derandomize=True, max_examples=60)
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1),
    st.sampled_from([(",", "."), ("\t", ","), (";", ","), (" ", ".")]),
    st.booleans(),
)
def test_floats_are_read_exactly(tmp_path_factory, rows, marks, named):
    separator, decimal = marks
    lines = [separator.join(f"{v:.17e}".replace(".", decimal) for v in row) for row in rows]
    path = tmp_path_factory.getbasetemp() / "floats.csv"
    path.write_text("\n".join([f"x{separator}y"] * named + lines))
    np.testing.assert_array_equal(read_table(path).frame, rows)


@settings(deadline=None, derandomize=True, max_examples=300)
@given(st.text('01.,;"# \t\n\n-ae', max_size=40))
def test_any_text_gives_a_table_or_a_message_of_ours(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text)
    try:
        table = read_table(path)
        outcome = "fine" if len(table.frame) == len(table.source) > 0 else "lost rows"
    except ValueError as error:
        outcome = str(error)
    assert any(word in outcome for word in ["fine", "line ", "the file", "no column", "--"])


def test_written_text_stays_text(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", " +cmd", "-1.5", "-", 'é, "b"\nc', None]
    frame = pd.DataFrame({"=name": cells, "kind": pd.Categorical(cells), "x": -0.5})
    write_table(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        names, *rows = csv.reader(file)
    assert names == ["'=name", "kind", "x"]
    inert = ["'=1+1", "'@SUM(A1)", "'-2+3", "' +cmd", "-1.5", "-", 'é, "b"\nc', ""]
    assert rows == [[cell, cell, "-0.5"] for cell in inert]


def test_importing_the_package_does_not_load_pandas():
    code = "import sys, dimmix.files; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
