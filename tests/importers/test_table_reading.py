import csv
import io
import zipfile
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.importers.tables.dates import DAY_FIRST, MONTH_FIRST
from kg.importers.tables.numbers import read_number
from kg.importers.tables.options import TableOptions
from kg.importers.tables.rows import read_table
from kg.model.errors import KgError
from tests.importers.files import workbook

CLEAN = 'id,name,pay,hired,bio\n007,Zoë,1234.5,2024-03-04,"two\nlines"\n008,Ben,20,2021-12-25,\n'
GERMAN = 'id;name;pay;hired;bio\n007;Zoë;1.234,50;04.03.2024;"two\nlines"\n008;Ben;20,00;25.12.2021;\n'
SHEET = [
    ["id", "name", "pay", "hired", "bio"],
    ["007", "Zoë", 1234.5, date(2024, 3, 4), "two\nlines"],
    ["008", "Ben", 20.0, date(2021, 12, 25)],
]


def steps(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(content, TableOptions(**options), {})[0].steps


def rows(content, **options):
    return [(step.thing, step.values) for step in steps(content, **options)]


def written(table, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    return text.getvalue()


def column(*cells, separator=";", **options):
    table = [("id", "x"), *((f"r{number}", cell) for number, cell in enumerate(cells))]
    return [value for _, values in rows(written(table, separator), **options) for value in values["x"]]


def rezipped(content, edit):
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if "worksheets" in name else old.read(name))
    return saved.getvalue()


SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "german": GERMAN,
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "title": "Staff, by desk\nExported:;2024-01-01\n\n" + GERMAN,
    "padded title": "Staff;;;;\n;;;;\n" + GERMAN,
    "title with a separator": "Staff, by desk, as of March\n" + CLEAN,
    "grouped headings": "Who,,Job,,More\n" + CLEAN,
    "ids as formulas": CLEAN.replace("007", '="007"').replace("008", '"=""008"""'),
    "ids after an apostrophe": CLEAN.replace("00", "'00"),
    "long dates": CLEAN.replace("2024-03-04", '"Monday, March 4th, 2024"'),
    "empty rows": CLEAN.replace("008", "\n,,,,\n008") + "\n\n",
    "empty columns": written([["", *row[:2], "", *row[2:], ""] for row in csv.reader(io.StringIO(CLEAN))]),
    "other headings": CLEAN.replace("id,name,pay", " ID , Name,PAY "),
    "american": CLEAN.replace("1234.5", '"1,234.50"')
    .replace("2024-03-04", "3/4/2024")
    .replace("2021-12-25", "12/25/2021"),
    "month names": CLEAN.replace("2024-03-04", "4 Mar 2024").replace("2021-12-25", '"December 25, 2021"'),
    "total and footnote": CLEAN + "Total,,1254.5,,\n\nPrinted by the office\n",
    "total with a unit": CLEAN + "Total,2 people,1254.5,,\n",
    "count of rows": CLEAN + "(2 rows)\n",
    "units": CLEAN.replace("007", ",,EUR,,\n007"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "full-width digits": CLEAN.replace("1234.5", "１２３４．５"),
    "xlsx with a cover": workbook(About=[["Exported today"]], Staff=SHEET),
    "xlsx": workbook(Staff=SHEET),
    "xlsx with a title": workbook(Staff=[["Staff"], [], *([None, *row] for row in SHEET)]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_like_the_clean_one(form):
    assert rows(SAVED[form]) == rows(CLEAN)
    assert rows(SAVED[form])[0][1] == {"pay": [1234.5], "hired": [date(2024, 3, 4)], "bio": ["two\nlines"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;x\na;03/04/2024", "line 2, column 'x'.*ambiguous.*date_format"),
        ("id;x\na;13/04/2024\nb;04/13/2024\nc;14/04/2024", "line 3, column 'x'"),
        ("id;x\na;13/04/24", "which number is the year"),
        ("id;x\na;1.234", r"1\.234 or 1234.*decimal"),
        ('id,x\na,"1,234"', "decimal"),
        ("id;x\na;1,5\nb;2.5\nc;3,5", "line 3"),
        ('id,x\na,"open\nb,2\n', "line 2"),
        ("id,x\na,1\nb,1,5\nc,2", "line 3.*3 cells"),
        ("id,x,X\na,1,2", "both called"),
        ("1,Ada\n2,Ben", "no heading"),
        ("Ada,ada@example.org\nBen,ben@example.org", "no heading"),
        ("id,x\na,2024-02-30", r"'2024-02-30' is no date in this column\. "),
        ("id,x\n1.23457E+17,a", "rounded"),
        ("", "empty"),
        ("id,x\na,b\0", "line 2.*NUL"),
        (workbook(A=SHEET, B=SHEET), "several sheets.*'A', 'B'"),
        (workbook(A=[["id", "x"], ["a", "=1+1"]]), "cell B2.*formula"),
        (workbook(A=SHEET)[:-50], "not a readable XLSX"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "xlsx",
)
def test_what_is_ambiguous_or_broken_is_named(content, message):
    with pytest.raises(KgError, match=message):
        steps(content)


@pytest.mark.parametrize(
    "cells", [("01234", "10115"), ("12345678901234567890", "1"), ("+4930123456",), ("1", "two"), ("12E345",)]
)
def test_what_is_not_a_quantity_stays_text(cells):
    assert column(*cells) == list(cells)


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("Staff\n\nname\nAda", ["Ada"]),
        ("Report,Staff\nid,name\n1,Ada", ["Ada"]),
        ("Stock, March\npart,shelf,count\nBolt,A,1\nNut,B,2", ["Bolt", "Nut"]),
        ("field,type\nid,integer\nname,text", ["id", "name"]),
        ("part,count\nBolt,unknown\nNut,2", ["Bolt", "Nut"]),
    ],
)
def test_a_title_as_wide_as_the_table_is_told_from_its_headings(content, names):
    assert [thing.name for thing, _ in rows(content)] == names


def test_cells_read_as_a_spreadsheet_shows_them():
    assert column(" $1,200.00 ", " $-   ", " $  (12.50)", "($3.00)") == [1200, 0, -12.5, -3]
    assert column("1.200,50-", "3,25") == [-1200.5, 3.25]
    assert column("1990-", "2001-") == ["1990-", "2001-"]
    assert column("4 Sept 2024", "1st August 2024") == [date(2024, 9, 4), date(2024, 8, 1)]
    assert rows("id,country\n1,NO")[0][1] == {"country": ["NO"]}


def test_tab_separated_text_needs_no_quoting():
    read = rows('id\tx\na\t"Hi" she said\nb\t"open\nc\t12"\n')

    assert [values["x"] for _, values in read] == [['"Hi" she said'], ['"open'], ['12"']]


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        (r"00000\-0000", "01234-5678"),
        ("000-00-0000", "012-34-5678"),
        ('"E-"0000', "E-12345678"),
        ("000000000;@", "012345678"),
        ('0 "per 100"', 12345678),
        ("0.00", 12345678),
    ],
)
def test_an_id_keeps_the_zeros_and_signs_of_its_format(format, shown):
    def lay_out(sheet):
        sheet["B2"].number_format = format

    assert rows(workbook(lay_out, A=[["id", "x"], ["a", 12345678]]))[0][1] == {"x": [shown]}


@pytest.mark.parametrize(("day", "is_doubtful"), [(4, True), (14, False)])
def test_dates_that_a_spreadsheet_may_have_swapped_are_pointed_out(day, is_doubtful):
    content = workbook(A=[["id", "x"], ["a", date(2024, 3, day)], ["b", "25/12/2024"]])

    plan, _ = read_table(content, TableOptions(), {})

    assert any("swapped" in warning for warning in plan.warnings) == is_doubtful


def test_options_settle_what_is_ambiguous():
    assert column("45355", columns=[{"column": "x", "format": "serial"}]) == [date(2024, 3, 4)]
    assert column("1.234", decimal="comma") == [1234]
    assert column("03/04/24 2:30 PM", date_format="mm/dd/yy") == [datetime(2024, 3, 4, 14, 30, tzinfo=UTC)]
    assert column("20240304", columns=[{"column": "X", "format": "%Y%m%d"}]) == [date(2024, 3, 4)]
    assert rows("id,name\n1,Юля".encode("cp1251"), encoding="cp1251")[0][0].name == "Юля"
    assert rows(workbook(A=[["x"]], Staff=SHEET), sheet="staff") == rows(CLEAN)


def test_a_given_format_is_never_swapped_to_fit():
    with pytest.raises(KgError, match="04/13/2024"):
        column("04/13/2024", date_format=DAY_FIRST)


def test_a_workbook_gives_saved_results_and_what_its_formats_show():
    def pad(sheet):
        sheet["A2"].number_format = "00000"

    content = workbook(pad, A=[["id", "sum", "big", "ok", "bad"], [42, "=0.1+0.2", 1e17, True, "#DIV/0!"]])
    content = rezipped(
        content,
        lambda xml: xml.replace(b"<v></v>", b"<v />").replace(b"<v />", b"<v>0.30000000000000004</v>"),
    )

    [(thing, values)] = rows(content)

    assert (thing.key.value, values) == (
        "00042",
        {"sum": [0.3], "big": [str(10**17)], "ok": [True], "bad": []},
    )


def test_a_workbook_that_unzips_out_of_all_proportion_is_refused():
    with pytest.raises(KgError, match="E_TOO_LARGE"):
        steps(rezipped(workbook(A=SHEET), lambda xml: xml + b" " * 20_000_000))


def test_a_workbook_with_xml_entities_is_refused():
    with pytest.raises(KgError, match="not a readable XLSX"):
        steps(rezipped(workbook(A=SHEET), lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml))


@given(st.lists(st.dates(date(1900, 1, 1), date(2100, 1, 1)), min_size=1, max_size=4), st.booleans())
def test_dates_read_as_written_or_are_refused(days, is_day_first):
    cells = [day.strftime("%d/%m/%Y" if is_day_first else "%m/%d/%Y") for day in days]

    assert column(*cells, date_format=DAY_FIRST if is_day_first else MONTH_FIRST) == days
    if any(day.day > 12 for day in days) or all(day.day == day.month for day in days):
        assert column(*cells) == days
    else:
        with pytest.raises(KgError, match="ambiguous"):
            column(*cells)


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]))
def test_numbers_read_in_every_style(number, marks):
    text = f"{number:,}".translate(str.maketrans(",.", marks))

    assert read_number(text, "comma" if marks[1] == "," else "point") == float(number)
    assert column(text) == [float(number)]


@given(st.lists(st.text('ab ,;|\t"\n\u00e9'), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_any_text_survives_any_separator(cells, separator):
    assert column(*cells, separator=separator) == [cell.strip() for cell in cells if cell.strip()]


@given(st.binary() | st.text('id,;"\n\r 019./-:%eE#').map(str.encode))
def test_any_content_gives_rows_or_a_refusal(content):
    try:
        assert all(step.thing.name for step in steps(content))
    except KgError as error:
        assert error.code == "E_VALIDATION"


def test_ip_addresses_are_not_read_as_grouped_numbers():
    assert column("192.168.100.200", "172.217.164.110") == ["192.168.100.200", "172.217.164.110"]
