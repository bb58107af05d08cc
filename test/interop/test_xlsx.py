"""Workbooks, against openpyxl, XlsxWriter and Polars."""

from __future__ import annotations

import datetime as dt
from decimal import Decimal as D
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
import pytest
import xlsxwriter
from commands import refusal, rows, run
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

AT = dt.datetime(2024, 3, 4, 12, 0, 1, 250000)
ODD = ' a,"b"\n<&> é😀 '

# A value, its number format, and what it is as JSON.
CASES: list[tuple[Any, str | None, Any]] = [
    (1234.56789, "#,##0.00", D("1234.56789")),
    (0.125, "0%", D("0.125")),
    (1e-7, "0.00E+00", D("1e-7")),
    (123456789012345, '0" days"', 123456789012345),
    (-5, "0;[Red]-0", -5),
    (True, None, True),
    ("007", "@", "007"),
    ("'=1", None, "'=1"),
    (ODD, None, ODD),
    (CellRichText("ri", "ch"), None, "rich"),
    ("#N/A", None, "#N/A"),
    ("=1+1", None, "=1+1"),
    (None, "0", None),
    (AT.date(), "mm-dd-yy", "2024-03-04"),
    (AT.date(), "[$-409]mmm", "2024-03-04"),
    (AT, None, "2024-03-04T12:00:01.25"),
    (AT, "yyyy", "2024-03-04T12:00:01.25"),
    (AT.time(), None, "12:00:01.25"),
    (dt.timedelta(hours=30, seconds=5), None, "30:00:05"),
]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
def test_reads_openpyxl(tmp_path: Path, epoch: dt.datetime) -> None:
    book = openpyxl.Workbook()
    book.epoch = epoch
    for i, (value, code, _) in enumerate(CASES):
        book.active.cell(2, i + 3, f"f{i}")
        cell = book.active.cell(3, i + 3, value)
        cell.number_format = code or cell.number_format
    book.save(tmp_path / "t.xlsx")
    assert rows(tmp_path / "t.xlsx") == [{f"f{i}": shown for i, (_, _, shown) in enumerate(CASES)}]
    data = (tmp_path / "t.xlsx").read_bytes()
    assert run("pigfilter", "true", stdin=data) == run("pigload", stdin=data) == run("pigload", tmp_path / "t.xlsx")


@pytest.mark.parametrize("inline", [False, True])
def test_sheets_titles_and_totals(tmp_path: Path, inline: bool) -> None:
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path, {"constant_memory": inline}) as book:
        book.add_worksheet("hidden").hide()
        book.add_worksheet("Notes").write_column(0, 0, ["note", "a\x01_x0041_"])
        book.worksheets()[1].activate()
        sales = book.add_worksheet("Sales")
        for at, row in {0: ["Sales in the first quarter"], 2: ["city", "n"], 3: ["Ayr", 1], 5: ["Oban", 2]}.items():
            sales.write_row(at, 0, row)
        sales.write(6, 0, "Total")
        sales.write_formula(6, 1, "=SUM(B4:B6)", None, 3)
    assert rows(path) == [{"note": "a\x01_x0041_"}]
    want = [{"city": "Ayr", "n": 1}, {"city": "Oban", "n": 2}]
    assert rows(path, "--sheet", "sales", "--skip-last", 1) == want
    assert rows(path, "--sheet", 3, "--skip", 2, "--skip-last", 0) == [*want, {"city": "Total", "n": 3}]
    assert "--skip-last 1" in refusal("pigload", path, "--sheet", 3, "--skip", 2)
    assert '3 "Sales"' in refusal("pigload", path, "--sheet", 4)


def test_others_read_ours(tmp_path: Path) -> None:
    path = tmp_path / "t.xlsx"
    head = "n,price,id,code,text,ok,day,at,mixed\n"
    first = "1,1.50,1234567890123456,007,=1+1,true,2024-03-04,2024-03-04T12:00:01.25,5\n"
    last = '-2,2.25,5,12," a,""b""\n<&> é😀 ",false,1899-01-01,2024-03-04T12:00:01.000001,n/a\n'
    run("pigload", "--from", "csv", "-o", path, stdin=(head + first * 10_000 + last).encode())
    sheet = openpyxl.load_workbook(path).active
    got = list(sheet.values)
    assert got[0] == tuple(head.strip().split(","))
    assert got[1:-1] == [(1, 1.5, "1234567890123456", "007", "=1+1", True, dt.datetime(2024, 3, 4), AT, 5)] * 10_000
    assert got[-1] == (-2, 2.25, 5, "12", ODD, False, "1899-01-01", "2024-03-04T12:00:01.000001", "n/a")
    assert (sheet["A1"].font.b, sheet.freeze_panes) == (True, "A2")
    assert (sheet["E2"].data_type, sheet["B2"].number_format) == ("s", "0.00")
    assert pl.read_excel(path, columns=["n"])["n"].sum() == 9998


def test_refuses_what_a_sheet_cannot_hold(tmp_path: Path) -> None:
    path = tmp_path / "t.xlsx"
    assert "1048575 rows" in refusal("pigload", "--from", "csv", "-o", path, stdin=b"a\n" + b"x\n" * 2**20)
    assert "16384 columns" in refusal("pigstore", "-o", path, stdin=b"x\t" * 2**14 + b"x\n")
    assert "32767 characters" in refusal("pigstore", "-o", path, stdin="😀".encode() * 2**14 + b"\n")
    assert not path.exists()
