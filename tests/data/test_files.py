import datetime
import io
import pickle
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mixlab.data import datasets
from mixlab.data.files import Ambiguous, read_column, read_columns, read_table
from mixlab.data.table import Table
from mixlab.errors import InputError

FILES = Path(__file__).with_name("files")


def read(content, column=None, **options):
    return read_table(content.encode() if isinstance(content, str) else content, **options).column(column)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


# content, column asked for, name, {row: value}, skipped
PLAIN = [
    ("1.5\n2\n-3e2", None, "value", {1: 1.5, 2: 2, 3: -300}, 0),
    ("7", None, "value", {1: 7}, 0),
    ("1.5, 2.5, 4\n", None, "value", {1: 1.5, 2: 2.5, 3: 4}, 0),
    ("1,5 2,5 4", None, "value", {1: 1.5, 2: 2.5, 3: 4}, 0),
    ("NA\n1\n\n2\n\n\n", None, "value", {2: 1, 4: 2}, 2),
    ("x\nNA\nNA\nNA\n1\n", None, "x", {5: 1}, 3),
    ("x\n1,5\n2,25\n", None, "x", {2: 1.5, 3: 2.25}, 0),
    ("body mass\n1,5\nNA\n2,25\n", None, "body mass", {2: 1.5, 4: 2.25}, 1),
    ("1,5\n2\n3,5\n", None, "value", {1: 1.5, 2: 2, 3: 3.5}, 0),
    ("1,50\n2,05\n", None, "value", {1: 1.5, 2: 2.05}, 0),
    ("length, cm\n1,5\n2\n3,5\n", None, "length, cm", {2: 1.5, 3: 2, 4: 3.5}, 0),
    ('x\n"1,5"\n"2,5"\n', None, "x", {2: 1.5, 3: 2.5}, 0),
    ("a,b\n1,5\n2,7\n", "b", "b", {2: 5, 3: 7}, 0),
    ("a,b\n1,\n2,05\n3,7\n", "b", "b", {3: 5, 4: 7}, 1),
    ("1,5\n2,-7\n3,4\n", "column 2", "column 2", {1: 5, 2: -7, 3: 4}, 0),
    ("x\n1.234\n2.345\n", None, "x", {2: 1.234, 3: 2.345}, 0),
    ("x\n0,234\n2,345\n", None, "x", {2: 0.234, 3: 2.345}, 0),
    ("s;x\na;1,234\nb;2,345\n", None, "x", {2: 1.234, 3: 2.345}, 0),
    ("x\n1.234,5\n980,25\n", None, "x", {2: 1234.5, 3: 980.25}, 0),
    ("1,234.5\n980.25\n1,100\n", None, "value", {1: 1234.5, 2: 980.25, 3: 1100}, 0),
    ("x\n1\u202f234,5\n−2\xa0000\n", None, "x", {2: 1234.5, 3: -2000}, 0),
    ("x\n1’234.5\n12,34,567\n", None, "x", {2: 1234.5, 3: 1234567}, 0),
    ('a,b\n1.5,"1,234"\n2.5,980\n', "b", "b", {2: 1234, 3: 980}, 0),
    ("a;b\n1,5;1.234\n2,5;980\n", "b", "b", {2: 1234, 3: 980}, 0),
    ("a|b\n1,5|1,234\n2,5x|2,345\n3,5|3,456\n", "b", "b", {2: 1.234, 3: 2.345, 4: 3.456}, 0),
    ("sep=;\r\na;b\r\n1;2,5\r\n", "b", "b", {2: 2.5}, 0),
    ("Catch, 2024\n\nkind; Length \na;1,5\n;\nb;\nc;2\n;\n", "LENGTH", "Length", {4: 1.5, 7: 2}, 1),
    ("Survey\nlength\n1\n2\n", "length", "length", {3: 1, 4: 2}, 0),
    ("Info;Values\nkind;mass\na;1,5\n", "mass", "mass", {3: 1.5}, 0),
    ("day;x\n31.01.2024;1,5\n01.02.2024;2\n", None, "x", {2: 1.5, 3: 2}, 0),
    ("a,b\n1\n2\n3\n4,2\n", "a", "a", {2: 1, 3: 2, 4: 3, 5: 4}, 0),
    ("1,\n2,\n3,\n", None, "value", {1: 1, 2: 2, 3: 3}, 0),
    ("Lake survey\nlength\n1\n2\n", None, "length", {3: 1, 4: 2}, 0),
    ("Survey\n\nlength\ncm\n1\n2\n", None, "length", {5: 1, 6: 2}, 0),
    ("Survey 2024\nx y\n1.5 2\n3 4\n", "y", "y", {3: 2, 4: 4}, 0),
    ("Survey\n1.5\t2\n3.5\t4\n", "column 2", "column 2", {2: 2, 3: 4}, 0),
    ("By,me\nRows,2\n\nid,s,x\n1,a,2.5\n2,b,3\n", "x", "x", {5: 2.5, 6: 3}, 0),
    ("Rate,10\n\nt,x\n1,2.5\n2,3\n", "x", "x", {4: 2.5, 5: 3}, 0),
    (",size,\nid,x,y\n,cm,g\n1,2.5,3\n", "x", "x", {4: 2.5}, 0),
    ("id,2023,2024\n1,1.5,2.5\n2,3,4\n", "2024", "2024", {2: 2.5, 3: 4}, 0),
    ("a,1.5\nb,2.5\n", None, "column 2", {1: 1.5, 2: 2.5}, 0),
    ("a,NA\nb,2.5\nc,3\n", None, "column 2", {2: 2.5, 3: 3}, 1),
    ('s,x\n"two\nlines",1\n"say ""a""",2\n', None, "x", {2: 1, 3: 2}, 0),
    ("s,x\nOld Faithful,3\nSite 1,5\n", None, "x", {2: 3, 3: 5}, 0),
    ("tags,x\na;b,3\nc;d,5\n", None, "x", {2: 3, 3: 5}, 0),
    ("s,x\na,1,\nb,2,\nc\n", None, "x", {2: 1, 3: 2}, 1),
    ("s,x\ntotal,1\nfree,2\ntotal,4\n", None, "x", {2: 1, 3: 2, 4: 4}, 0),
    ("# a b\n 1.0   2.0\n10.0  20.0 \n", "b", "b", {2: 2, 3: 20}, 0),
    ('"x"\n"1" 234\n"2" 345\n', None, "x", {2: 234, 3: 345}, 0),
    ("x\n1 234\n2 345\n3 456\n", None, "x", {2: 234, 3: 345, 4: 456}, 0),
    ('"s" "x"\n"1" "a \\"b\\", c" 1,5\n"2" "d" NA\n', None, "x", {2: 1.5}, 1),
    (",x\n0,1.5\n1,2.5\n", None, "x", {2: 1.5, 3: 2.5}, 0),
    ("x,x\n1.5,2\n", "x (column 2)", "x (column 2)", {2: 2}, 0),
    ("Body Mass,n\n1.5,2\n", "body_mass", "Body Mass", {2: 1.5}, 0),
    ('s,x\r"two\nlines",1.5\rb,2\r', None, "x", {2: 1.5, 3: 2}, 0),
    ("x,X\n1.5,2\n", "X", "X", {2: 2}, 0),
    ("s,$a$ <b>\nu,1\n", None, "$a$ <b>", {2: 1}, 0),
    ("# Source: us\n# n = 2\nbody mass\n1.5\n2\n", None, "body mass", {4: 1.5, 5: 2}, 0),
    ("Catch report\nby us\nid,x\n1,2.5\n2,3\n", "x", "x", {4: 2.5, 5: 3}, 0),
    ("Survey,\n,\nx,note\n1.5,\n2,\n3,seen\n", None, "x", {4: 1.5, 5: 2, 6: 3}, 0),
    ("By,me\nRows,2\n\nbody mass\n1.5\n2\n", None, "body mass", {5: 1.5, 6: 2}, 0),
    ("Rows,2\n\nname,x\nAnn,1.5\nBo,2\n", "x", "x", {4: 1.5, 5: 2}, 0),
    ("a,b\n1,2.5,7\n2,3.5,8\n", "b", "b", {2: 7, 3: 8}, 0),
    ("year,inf,pay\n1948,8.1,2.5\n1949,-1.2,3\n", "inf", "inf", {2: 8.1, 3: -1.2}, 0),
    ('See "Springs", a book.\nOf 2 parts\nTown: Some Press.\n\nx y\n1 2.5 3\n2 3.5 4\n',
     "y", "y", {6: 3, 7: 4}, 0),
    ("id,x\n1,5\n2,6\n3,9\nMittel,6.7\nn,3\n", "x", "x", {2: 5, 3: 6, 4: 9}, 0),
    ("day x\n2024-01-01 5\n2024-01-02 6\n\nSource: our own counts\n", "x", "x", {2: 5, 3: 6}, 0),
    ("id,x\nS1,5\nS2,6\nS3,6\nblank,9\nblank,1\n", "x", "x", {2: 5, 3: 6, 4: 6, 5: 9, 6: 1}, 0),
    ("a,b\n1,5\n2,6\n,9\nNA,1\n", "b", "b", {2: 5, 3: 6, 4: 9, 5: 1}, 0),
    ("s,x\nAnn,1\nBo,2\nCy,3\nDi,2\n", "x", "x", {2: 1, 3: 2, 4: 3, 5: 2}, 0),
    ("s,x\n\nAnn,1\nBo,2\nCy,3\nDi,5\n", "x", "x", {3: 1, 4: 2, 5: 3, 6: 5}, 0),
    ("x\n0.1\n0.2\n0.3\n1\n", None, "x", {2: 0.1, 3: 0.2, 4: 0.3, 5: 1}, 0),
    (workbook(a=[["Catch"], [], [None, "s", " x "], [None, "a", 1.234], [None, "b"], [None, "c", "2,5"]]),
     None, "x", {4: 1.234, 6: 2.5}, 1),
    (workbook(a=[["when", "ok", "x"], [datetime.date(2024, 1, 2), True, 0.1 + 0.7], [None, False, "#N/A"]]),
     None, "x", {2: 0.1 + 0.7}, 1),
    (workbook(notes=[["About"]], empty=[], hidden=[[9]], data=[[1], [2]]), None, "value", {1: 1, 2: 2}, 0),
]  # fmt: skip


def short(value):
    return "workbook" if isinstance(value, bytes) else repr(value)[:40]


@pytest.mark.parametrize(("content", "column", "name", "values", "skipped"), PLAIN, ids=short)
def test_reads_what_is_plain(content, column, name, values, skipped):
    x = read(content, column)
    assert (x.name, x.to_dict(), x.attrs["skipped"]) == (name, values, skipped)
    assert (x.dtype, x.index.name) == (float, "row")


AMBIGUOUS = [
    ("x\n1,234\n980\n", None, "decimal", {".": [1234, 980], ",": [1.234, 980]}),
    ("x\n1.234\n980\n", None, "decimal", {".": [1.234, 980], ",": [1234, 980]}),
    ("s;x\na;1.234\n", None, "decimal", {".": [1.234], ",": [1234]}),
    ('s,x\na,"1,234"\n', None, "decimal", {".": [1234], ",": [1.234]}),
    ("x\n1.5\n1,234\n", None, "decimal", {".": [1.5, 1234]}),
    ("x\n2.345\n1.5\n1,234\n", None, "decimal", {".": [2.345, 1.5, 1234]}),
    ("1,5\n2,7\n", None, "decimal", {",": [1.5, 2.7]}),
    ("1,5\n2,7\n", "column 2", "decimal", {".": [5, 7]}),
    ("x, y\n1,5\n2,7\n", "y", "decimal", {".": [5, 7]}),
    ("x\n1,5\n2,7\n3,1\n", None, "decimal", {",": [1.5, 2.7, 3.1], ".": [5, 7, 1]}),
    ("a,b\n1,2,5\n2,3,7\n", "b", "decimal", {".": [5, 7]}),
    ("3.333,74\n2.283,62\n", "column 1", "decimal", {".": [3.333, 2.283]}),
    ('picks,x\n"1,2",1.234\n', "x", "decimal", {".": [1.234]}),
    ("day;x\n31.01;1,234\n", "x", "decimal", {",": [1.234]}),
    ("Site 1,5\nSite 2,7\n", None, "decimal", {",": [1.5, 2.7], ".": [5, 7]}),
    ("site,10,20\na,1.5,2.5\nb,0.5,3.5\n", "20", "header", {1: [2.5, 3.5]}),
    ("2024\n1.5\n2.5\n", None, "header", {1: [1.5, 2.5], 0: [2024, 1.5, 2.5]}),
    ("site,2023,2024\na,1.5,2\n", "2024", "header", {1: [2]}),
    ("0\n" + "1.5\n" * 5, None, "header", {1: [1.5] * 5, 0: [0] + [1.5] * 5}),
    (workbook(a=[[1]], b=[[2]]), None, "sheet", {"a": [1], "b": [2]}),
]


@pytest.mark.parametrize(("content", "column", "option", "readings"), AMBIGUOUS, ids=short)
def test_asks_when_ambiguous_and_takes_the_answer(content, column, option, readings):
    with pytest.raises(Ambiguous, match=f"Set {option} to") as caught:
        read(content, column)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.option == option
    for choice, values in readings.items():
        assert choice in error.choices
        assert read(content, column, **{option: choice}).tolist() == values


REFUSED = [
    ("", None, "empty"),
    ("a,b\n", None, "no numbers"),
    ("a,b\n1.5,2\n", None, "Choose a column: 'a', 'b'"),
    ("a,b\n1.5,2\n", "c", "no column 'c'.*'a', 'b'"),
    ("a,b\n1.5,\n", "b", "'b' is empty"),
    ("x,x\n1.5,2\n", "x", r"'x \(column 1\)', 'x \(column 2\)'"),
    ("s,x\na,1\nb,2\n", "s", "Row 2 of 's' holds 'a'"),
    ("a,b\n1,2.5\n2,3.O\n3,4\n", None, "Choose a column: 'a', 'b'"),
    ("s,x\na,oops\nb,2\nc,3\n", None, "Row 2 of 'x' holds 'oops'"),
    ("x\noops\n2\n3\n", None, "Row 2 of 'x' holds 'oops'.*set header to 2"),
    ("id,x\n1,12 cm\n2,13 cm\n", None, "Choose a column: 'id', 'x'"),
    ("id,x\n1,<5\n2,<5\n3,7\n", None, "Choose a column: 'id', 'x'"),
    ("1,234.5\n2,345.5\n", None, "one number or several columns. Add a first line"),
    ("1O.5\n2\n3\n", None, "Row 1 .* '1O.5'"),
    ("x\n1,5\n2,,5\n3,5\n7,5\n", None, "Row 3 .* '2,,5'"),
    ("x\n1\nInf\n2\n", None, "Row 3 .* 'Inf'"),
    ("x\n1\n1e999\n2\n", None, "Row 3 .* too large"),
    ("x\n1\n1_000\n2\n", None, "Row 3 .* '1_000'"),
    ("x\n1\n2\n3.1.2024\n", None, "Row 4"),
    ("x\n1\n2\n5²\n", None, "Row 4"),
    ('x\n1\n2\n"3\n4"\n', None, "Row 4"),
    ("x\n1.5\n2.5\n3,5\n", None, "Row 4 .* '3,5', but row 2 .* '1.5'"),
    ("a,b\n1,2.5\n2,3,5\n3,4\n", "b", "Row 3 .* has 3 cells"),
    ("id;x\n1;2;\n2;3;note\n3;4;\n", "x", "Row 3 .* has 3 cells"),
    ("s\tx\na\t1\tnote\na\t2\tnote\n", "x", "Row 2 .* has 3 cells"),
    ("a b c\n1 2 3\n4  6\n7 8 9\n", "b", "Row 3 .* has 2 cells"),
    ('s,x\na,1\n"b,2\nc,3\n', None, "Row 3 .* quotes"),
    ("s,x\na,1\nb,2\n\ns,x\nc,3\nd,4\n", None, "Row 5"),
    ("s,x\na,3\nb,2\nc,4\nTotal,9\n", None, "Row 5 is a total"),
    ("x\n" + "1.5\n" * 10 + "15\n", None, "Row 12 is a total"),
    ("x\n" + "1.5\n" * 3000 + "oops\n", None, "Row 3,002"),
    ("s;x\n" + "a;1\nb;2\n" * 5 + "Summe;15\n" + ";\n" * 50, None, "Row 12 is a total"),
    ('"a","b"\n"c","d"\n', None, "no numbers"),
    ("1,2.5\n2,3,5\n3,4.5\n", "column 2", "Row 2 .* has 3 cells"),
    ("id,x\n1,5\n2,6\noops,9\n", "id", "Row 4 .* 'oops'"),
    ("x\n" + "1\n2\n4\n" * 3 + "2.33\n", None, "Row 11 is a total or an average"),
    ("s,x\n" + "a,1\nb,2\nb,9\n" * 4 + "Mediana,2\n", None, "Row 14 is a total or an average"),
    ("s,x\n" + "a,1.25\nb,2.31\n" * 4 + "Mean,1.8\n", None, "Row 10 is a total or an average"),
    ("s,x\nAnn,1\nBo,2\nCy,9\n\nMoyenne,4\n", None, "Row 6 is a total or an average"),
    (workbook(a=[["when"], [datetime.date(2024, 5, 1)]]), None, "no numbers. Row 2 is '2024-05-01'.*dates"),
    (workbook(e=[], a=[["lap"], [datetime.timedelta(minutes=3)]]), None, "no numbers. Row 2 .*durations"),
    (workbook(a=[["x"], [1], [2], [True]]), None, "Row 4 .* 'True'"),
    (workbook(a=[["x"], [1], [2], [datetime.date(2024, 5, 1)]]), None, "Row 4 .* '2024-05-01'"),
    (workbook(a=[["x"], [1], [2], ["#DIV/0!"]]), None, "Row 4 .* '#DIV/0!'"),
    (workbook(a=[[1]])[:-50], None, "no workbook"),
    (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), None, "neither text nor a workbook"),
]


@pytest.mark.parametrize(("content", "column", "message"), REFUSED, ids=short)
def test_refuses_in_one_line(content, column, message):
    with pytest.raises(InputError, match=f"^catch.csv: .*{message}") as caught:
        read(content, column, name="catch.csv")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        *[(utf, "Länge 長") for utf in ("utf-8", "utf-8-sig", "utf-16")],
        *[("cp1252", name) for name in ("Länge", "Größe (µm)", "année", "temp °C")],
    ],
)
def test_encodings(encoding, name):
    x = read((f"{name};id\r\n" + "1,5;7\r\n" * 500).encode(encoding), name)
    assert (x.name, x.tolist()) == (name, [1.5] * 500)


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1250", "długość"), ("cp1251", "длина"), ("cp932", "魚の長さ")]
)
def test_another_code_page_gives_its_numbers_and_can_be_named(encoding, name):
    content = f"{name}\r\n1,5\r\n2\r\n".encode(encoding)
    assert read(content).tolist() == [1.5, 2]
    assert read(content, encoding=encoding).name == name


@pytest.mark.parametrize("decimal", ".,")
@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("index", [False, True])
def test_what_pandas_writes_comes_back_exactly(separator, decimal, index):
    rng = np.random.default_rng(1)
    x = pd.Series(rng.normal(size=1500) * 10.0 ** rng.integers(-9, 20, 1500)).mask(rng.random(1500) < 0.1)
    frame = pd.DataFrame({"kind": rng.choice(["a b", "c,d", 'e"f'], 1500), "x": x})
    text = frame.to_csv(sep=separator, decimal=decimal, index=index, na_rep="NA")
    found = read(text)
    assert found.to_dict() == {row + 2: value for row, value in x.dropna().items()}
    assert found.attrs["skipped"] == x.isna().sum()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_what_r_writes(tmp_path):
    script = """
    labelled <- cbind(kind = c('a "b", c', "d; e"), faithful)
    for (d in list(faithful, faithful[1], labelled)) for (rn in c(TRUE, FALSE)) {
      write.csv(d, tempfile(tmpdir = "."), row.names = rn)
      write.csv2(d, tempfile(tmpdir = "."), row.names = rn)
      for (sep in c(" ", "\\t", ";")) for (dec in c(".", ",")) for (q in c(TRUE, !is.null(d$kind)))
        write.table(d, tempfile(tmpdir = "."), sep = sep, dec = dec, row.names = rn, quote = q)
    }"""
    (tmp_path / "out").mkdir()
    (tmp_path / "write.R").write_text(script, encoding="utf-8")
    subprocess.run(["Rscript", "../write.R"], cwd=tmp_path / "out", check=True)
    files = list((tmp_path / "out").iterdir())
    assert len(files) == 84
    for file in files:
        table = read_table(file)
        assert table.numeric in (["eruptions"], ["eruptions", "waiting"]), file.read_bytes()[:80]
        assert table.column("eruptions").tolist() == datasets.faithful()["eruptions"].tolist()


def test_the_last_row_can_settle_the_decimal_mark():
    assert read("x\n" + "1,234\n" * 3000 + "2,5\n").tolist() == [1.234] * 3000 + [2.5]


def test_a_late_cell_can_put_the_decimal_mark_in_doubt():
    with pytest.raises(Ambiguous, match="decimals or thousands"):
        read("x\n" + "1.234\n" * 3000 + "980\n")
    with pytest.raises(Ambiguous, match="decimals or thousands"):
        read("x\n" + "980\n" * 3000 + "1.000\n")


def test_a_long_file_with_a_line_break_in_its_header():
    assert read('"note\non",2024\n' + "a,1.5\n" * 600, "2024", header=1).tolist() == [1.5] * 600


def test_a_note_below_a_table_split_by_spaces():
    found = read_table(b'id x\n1 5\n2 6\n"Checked in 2024"').select(["x"])
    assert found.notes == ("Left out the footer below row 3: 'Checked in 2024'.",)


def test_a_very_wide_table():
    lines = [",".join(f"{start}{j}" for j in range(15_000)) for start in ("gene", "1.", "2.")]
    assert read("\n".join(lines), "gene7").tolist() == [1.7, 2.7]


def test_a_column_that_starts_late_is_offered():
    table = read_table(b"a,b\n" + b"1.5,\n" * 3000 + b"1.5,7\n")
    assert table.numeric == ["a", "b"]
    assert table.column("b").to_dict() == {3002: 7}


def test_read_column_tells_of_skipped_cells(tmp_path):
    (path := tmp_path / "x.csv").write_bytes(b"x\n1\nNA\n2\n")
    with pytest.warns(UserWarning, match="Skipped 1 empty or NA cell in 'x'"):
        assert read_column(path).tolist() == [1, 2]


def test_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        read_column(tmp_path / "none.csv")


def test_wrong_options():
    with pytest.raises(InputError, match="decimal must be"):
        read("1", decimal=";")
    with pytest.raises(InputError, match=r"'1\.5', but decimal is set to ','"):
        read("1.5", decimal=",")
    with pytest.raises(InputError, match=r"no sheet 'b'.*'a'"):
        read(workbook(a=[[1]]), sheet="b")
    with pytest.raises(InputError, match="header is 9"):
        read("1", header=9)
    with pytest.raises(InputError, match="footer is -1"):
        read("1", footer=-1)
    with pytest.raises(InputError, match="has no sheets"):
        read("1", sheet="b")


def test_limits(tmp_path):
    with (path := tmp_path / "big.csv").open("wb") as file:
        file.truncate(200_000_001)
    with pytest.raises(InputError, match="200 MB"):
        read_column(path)

    packed = io.BytesIO(workbook(a=[[1]]))
    with zipfile.ZipFile(packed, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.write(path, "xl/media/large")
    with pytest.raises(InputError, match="200 MB"):
        read(packed.getvalue())

    book = openpyxl.Workbook()
    book.active["A1"] = book.active["CV600000"] = 1
    book.save(path)
    with pytest.raises(InputError, match="reaches to cell CV600000"):
        read_column(path)


def test_any_input_gives_numbers_or_one_line():
    rng = np.random.default_rng(1)
    pieces = ["1", "20", "345", "2024", "x", "cm", "NA", "-", '"', *".,;\t ", *"\n" * 4]
    read_some = False
    for _ in range(1500):
        text = "".join(rng.choice(pieces, rng.integers(1, 25)))
        try:
            table = read_table(text.encode())
            for name in table.numeric:
                assert np.isfinite(table.column(name)).all(), text
                read_some = True
        except InputError as error:
            assert re.fullmatch(r"[A-Z].*\.", str(error)), text
    assert read_some


@pytest.mark.parametrize("name", ["footer.csv", "prose-header.dat", "short-header.csv"])
def test_files_as_people_save_them(name):
    x = read_table(FILES / name).column("pause")
    assert (len(x), x.sum()) == (60, 4292)


def test_a_footer_is_told_of():
    with pytest.warns(UserWarning, match="Left out the footer below row 61: 'Median', 'SD'"):
        read_column(FILES / "footer.csv", "pause")


def test_read_columns_keeps_the_rows_that_are_complete(tmp_path):
    (path := tmp_path / "x.csv").write_bytes(b"s;Length;mass\na;1,5;10\nb;;20\nc;3;NA\nd;4,5;40\n")
    with pytest.warns(UserWarning, match="Skipped 2 incomplete rows"):
        both, every = read_columns(path, ["mass", "length"]), read_columns(path)
    assert both.to_dict() == {"mass": {2: 10, 5: 40}, "Length": {2: 1.5, 5: 4.5}}
    assert (list(both), list(every), both.attrs["skipped"]) == (["mass", "Length"], ["Length", "mass"], 2)
    assert read_table(b"a,b\n1.5,2\n").columns("b").shape == (1, 1)
    with pytest.raises(InputError, match="chosen twice"):
        read_columns(path, ["mass", "MASS"])


@pytest.mark.parametrize("line", ["{},a b,{}.5", "{};a;{},5", '{}\t"a"\t{}', "{} a {}.125"])
@pytest.mark.parametrize(
    "odd",
    [
        "7",
        "",
        "NA",
        " 8 ",
        "1.234",
        "1,234",
        "1.5",
        "1,5",
        "1e400",
        "1_0",
        "0x10",
        "#5",
        '"3\n4"',
        '"3',
        "3\n",
        "3\n;;",
        "3\n,,\n,,NA\n,,\n1,a,2",
        "3,4",
        "nan",
        "True",
    ],
)
def test_pandas_and_the_csv_module_agree_on_long_files(monkeypatch, line, odd):
    separator = line[2]
    lines = [separator.join(["id", "s", "x"]), *(line.format(i, 100 + i % 7) for i in range(1200))]
    lines[1100] = separator.join(["1", "a", odd])
    lines += ["", separator.join(["Mean", "a", "103"])]

    def outcome():
        try:
            found = read_table("\n".join(lines).encode()).select(["x"])
        except InputError as error:
            return str(error)
        return found.values.tolist(), found.rows.tolist(), found.skipped, found.notes

    quick = outcome()
    monkeypatch.setattr(Table, "_quickly", lambda *_: None)
    assert quick == outcome()


def test_a_long_regular_file_is_not_read_row_by_row(monkeypatch):
    monkeypatch.delattr(Table, "_row_by_row")
    assert read("s;x\r\n" + "a;1,5\r\nb;\r\n" * 1000).sum() == 1500


def test_a_spare_cell_is_seen_where_pandas_starts_a_new_chunk():
    lines = ["a,x", *["u,1.5"] * 300_000]
    lines[2**18 + 1] = "u,1,5"
    with pytest.raises(InputError, match=r"Row 262,146 .* has 3 cells"):
        read("\n".join(lines))


def test_text_needs_only_numpy():
    long = "b'x\\n' + b'1.5\\n' * 2000"
    code = (
        "import sys; sys.modules.update(pandas=None, scipy=None, python_calamine=None); import mixlab\n"
        "read = mixlab.data.files.read_table\n"
        "print(read(b'L\\xe4nge;id\\n1,5;1\\n2;2').select(['lange', 'id']).values.tolist())\n"
        f"print(read({long}).select().values.sum())\n"
        "read(b'PK\\3\\4')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[[1.5, 1.0], [2.0, 2.0]]\n3000.0\n"
    assert done.stderr.endswith("Save the sheet as CSV.\n")


@pytest.mark.parametrize("footer", [["SD"], ["Mean"], ["Mean", "SD"], ["SD", "Median"]])
def test_statistics_below_names_are_not_read_as_marks(tmp_path, footer):
    marks = np.random.default_rng(0).normal(60, 12, 26).round(1)
    statistics = {"Mean": marks.mean(), "Median": np.median(marks), "SD": marks.std(ddof=1)}
    rows = [(chr(65 + i) * 3, mark) for i, mark in enumerate(marks)] + [(s, statistics[s]) for s in footer]
    text = "name,mark\n" + "".join(f"{name},{value:.1f}\n" for name, value in rows)
    (path := tmp_path / "marks.csv").write_text(text, encoding="utf-8")
    with pytest.raises(Ambiguous, match=f"Row 28 is a total.*Set footer to {len(footer)} "):
        read_column(path)
    with pytest.warns(UserWarning, match=f"Left out the footer below row 27: '{footer[0]}'"):
        assert read_column(path, footer=len(footer)).tolist() == marks.tolist()
    assert len(read_column(path, footer=0)) == len(rows)


def test_marks_are_seldom_taken_for_a_statistic():
    rng, asked = np.random.default_rng(0), 0
    for marks in rng.normal(60, 12, (300, 26)).round(1):
        try:
            read("name,mark\n" + "".join(f"{chr(65 + i) * 3},{mark}\n" for i, mark in enumerate(marks)))
        except Ambiguous:
            asked += 1
    assert asked <= 3
