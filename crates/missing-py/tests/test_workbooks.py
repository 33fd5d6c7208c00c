"""openpyxl writes workbooks, the command fills them, and openpyxl reads them again."""

import zipfile
from datetime import datetime, timedelta

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

pytestmark = pytest.mark.usefixtures("scratch")

MARK = "FFFFF2A8"
GAPS = {"A5": datetime(2031, 1, 3), "B5": "=North & <South>", "C5": 3, "D5": 501, "E5": timedelta(hours=20)}


def write_rentals(name, epoch=None):
    book = openpyxl.Workbook()
    book.epoch = epoch or book.epoch
    sheet = book.active
    sheet.append(["Rentals"])
    sheet.append([])
    sheet.append(["day", "town", "price", "zip", "hours", "double"])
    sheet.append([datetime(2031, 1, 1), "=North & <South>", 1, 501, timedelta(hours=10), "=2*C4"])
    sheet.append([None, None, "n/a", None, None, "=2*C5"])
    sheet.append([datetime(2031, 1, 5), "=North & <South>", 5, 501, timedelta(hours=30), "=2*C6"])
    sheet.append([datetime(2031, 1, 3), "East", 3, 90210, timedelta(hours=20), "=2*C7"])
    for row in (4, 6, 7):
        sheet.cell(row, 1).number_format, sheet.cell(row, 2).data_type = "dd mmm yyyy", "s"
        sheet.cell(row, 3).number_format, sheet.cell(row, 4).number_format = '"$"0.00', "00000"
    sheet.merge_cells("A1:F1")
    sheet["A5"].font, sheet.column_dimensions["A"].width = Font(bold=True), 31
    chart = BarChart()
    chart.add_data(Reference(sheet, 3, 4, 3, 7))
    sheet.add_chart(chart, "J2")
    book.create_sheet("Notes")["A1"] = "=SUM(Sheet!C4:C7)"
    book.save(name)


def cells_of(sheet):
    return {cell.coordinate: cell.value for row in sheet.iter_rows() for cell in row}


def parts_of(name):
    with zipfile.ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


@pytest.mark.parametrize("epoch", [None, CALENDAR_MAC_1904])
def test_only_the_gaps_change(command, epoch):
    write_rentals("book.xlsx", epoch)
    before, old_parts = openpyxl.load_workbook("book.xlsx").active, parts_of("book.xlsx")
    command("impute", "book.xlsx", "-m", "mean", "-o", "book.xlsx")
    book = openpyxl.load_workbook("book.xlsx")
    sheet = book.active
    assert cells_of(sheet) == cells_of(before) | GAPS
    assert [cell.number_format for cell in sheet[5]] == [cell.number_format for cell in sheet[4]]
    assert (sheet["A5"].font.bold, sheet["B5"].data_type, sheet.column_dimensions["A"].width) == (True, "s", 31)
    assert book.calculation.fullCalcOnLoad
    changed = {part for part, content in parts_of("book.xlsx").items() if content != old_parts.pop(part)}
    assert changed <= {"xl/worksheets/sheet1.xml", "xl/styles.xml", "xl/workbook.xml"} and not old_parts


def test_marks_colour_the_fills_alone(command, scratch):
    def marked(name):
        cells = (cell for row in openpyxl.load_workbook(name).active.iter_rows() for cell in row)
        return {cell.coordinate for cell in cells if cell.fill.fgColor.rgb == MARK}

    write_rentals("in.xlsx")
    command("impute", "in.xlsx", "-m", "mean", "-o", "out.xlsx", "--mark", "--save", "model")
    command("apply", "model", "in.xlsx", "-o", "applied.xlsx", "--mark")
    assert marked("out.xlsx") == marked("applied.xlsx") == set(GAPS)
    assert openpyxl.load_workbook("out.xlsx").active["C5"].number_format == '"$"0.00'
    (scratch / "in.csv").write_text("a,b\n1,x\n,x\n3,\n")
    command("impute", "in.csv", "-m", "mean", "-o", "new.xlsx", "--mark")
    assert marked("new.xlsx") == {"A3", "B4"}
    assert "only a workbook" in command("impute", "in.csv", "-o", "new.csv", "--mark", code=2)


def test_added_columns_go_beside_the_table(command):
    write_rentals("in.xlsx")
    command("impute", "in.xlsx", "-m", "mean", "-o", "out.xlsx", "--indicator", "--columns", "price")
    assert pd.read_excel("out.xlsx", header=2).price_missing.tolist() == [0, 1, 0, 0]
    assert openpyxl.load_workbook("out.xlsx", read_only=True).active.max_column == 7


def test_a_row_that_the_file_leaves_out_is_filled(command):
    book = openpyxl.Workbook()
    for address, value in {"B2": "x", "C2": "ok", "B3": 1, "C3": True, "B5": 3, "C5": True}.items():
        book.active[address] = value
    book.save("in.xlsx")
    command("impute", "in.xlsx", "-m", "mean", "-o", "out.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("out.xlsx").active[4]] == [None, 2, True]
