"""One small table, written in the ways that people and programs write it."""

import datetime
import sys
import zipfile

import numpy as np
import pytest

from pls_core import PLS, cross_validate, read_table
from pls_core.tables import delimited, limits

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(9, 12)).round(4)
FAT = RANDOM.uniform(1, 30, 9).round(2)
AXIS = list(range(900, 924, 2))
NAMES = tuple(f"Blé {letter}" for letter in "ABCDEFGHI")
ROWS = [["Sample", "fat", *AXIS], *([n, y, *x] for n, y, x in zip(NAMES, FAT.tolist(), X.tolist()))]


def text(rows=ROWS, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


def with_column(name, cells, at=2):
    return [[*row[:at], cell, *row[at:]] for row, cell in zip(ROWS, [name, *cells])]


def with_cell(cell, row=3, column=5):
    rows = [list(cells) for cells in ROWS]
    rows[row][column] = cell
    return text(rows)


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


SAME = {
    "plain": text(),
    "tabs": text(sep="\t"),
    "bars": text(sep="|"),
    "spaces": text([[f'"{row[0]}"', *row[1:]] for row in ROWS], "  "),
    "decimal commas": text(sep=";").replace(".", ","),
    "quoted decimal commas": text([[f'"{c}"'.replace(".", ",") for c in row] for row in ROWS]),
    "sep line": "sep=;\n" + text(sep=";"),
    "BOM": text().encode("utf-8-sig"),
    "UTF-16": text(sep="\t").encode("utf-16"),
    "cp1252": text().encode("cp1252"),
    "no-break spaces": text().replace(" ", "\xa0"),
    "CR": text().replace("\n", "\r"),
    "CRLF": text().replace("\n", "\r\n"),
    "Unicode minus": text().replace("-", "−"),
    "titles": "Export, 3 May\nPoints,12\n\n" + text(),
    "units": text([ROWS[0], ["", "%", *["AU"] * 12], *ROWS[1:]]),
    "footer": text() + "\nPrinted by,someone\nEnd\n",
    "totals": text([*ROWS, ["Total", FAT.sum(), *X.sum(0)], ["Mean", FAT.mean(), *X.mean(0)]]),
    "bare totals": text([*ROWS, ["", FAT.sum(), *X.sum(0)]]),
    "blank rows and columns": text().replace("\n", ",,\n" + "," * 15 + "\n"),
    "blank first column": text([["", *row] for row in ROWS]),
    "repeated header": text([*ROWS[:5], ROWS[0], *ROWS[5:]]),
    "remark": text([*ROWS[:5], ["# lamp changed"], *ROWS[5:]]),
    "R": text([["fat", *(f"X{at}" for at in AXIS)], *ROWS[1:]]),
    "pandas": text(with_column("", range(9), at=0)),
    "another value": text(with_column("protein", FAT[::-1])),
    "a year for a name": text(with_column("2019", FAT[::-1], at=14)),
    "dates": text(with_column("when", range(20240301, 20240310))),
    "in columns": text(zip(*ROWS)),
    "in columns, German": text(zip(*ROWS), ";").replace(".", ","),
}


@pytest.mark.parametrize("chunk", [2**19, 300])
@pytest.mark.parametrize("form", SAME)
def test_the_form_of_a_file_does_not_change_the_table(save, monkeypatch, form, chunk):
    monkeypatch.setattr(delimited, "_CHUNK", chunk)
    table = read_table(save(SAME[form]), "fat")
    np.testing.assert_array_equal(table.X, X)
    np.testing.assert_array_equal(table.y, FAT)
    assert table.sample_names == NAMES and table.axis.tolist() == AXIS


@pytest.mark.parametrize("form", ["plain", "decimal commas", "pandas", "dates"])
def test_the_fast_parser_equals_the_one_that_goes_cell_by_cell(save, monkeypatch, form):
    path = save(SAME[form].replace(str(X[2, 3]), "").replace(str(X[4, 11]), "NA"))
    with monkeypatch.context() as patch:
        patch.delattr("pls_core.tables.body.Body.parse")
        fast = read_table(path, "fat")
    monkeypatch.setattr(delimited, "_at_once", lambda *_: float("refused"))
    slow = read_table(path, "fat")
    np.testing.assert_equal(vars(fast), vars(slow))


def test_a_table_gives_a_model_its_names(save):
    table = read_table(save(text()), "fat")
    assert PLS(2).fit(table, table.y).feature_names_in_.tolist() == list(map(str, AXIS))
    assert tuple(cross_validate(PLS(2), table, table.y, cv=3).sample_names) == NAMES


@pytest.mark.parametrize("row", [1, 3, 9])
@pytest.mark.parametrize("cell", ["", "NA", "n/a", "#N/A", "#DIV/0!", "NaN", "-"])
def test_a_missing_cell_is_nan(save, cell, row):
    table = read_table(save(with_cell(cell, row)), "fat")
    assert table.shape == X.shape and np.argwhere(np.isnan(table.X)).tolist() == [[row - 1, 3]]


@pytest.mark.parametrize("row", [1, 3, 9])
@pytest.mark.parametrize("column", [1, 5])
@pytest.mark.parametrize("cell", ["<LOD", "failed"])
def test_text_among_numbers_is_refused_until_it_is_called_missing(save, cell, column, row):
    path = save(with_cell(cell, row, column))
    with pytest.raises(ValueError, match=f'{NAMES[row - 1]}.*missing_values="{cell}"'):
        read_table(path, "fat")
    table = read_table(path, "fat", missing_values=cell)
    assert np.isnan(np.c_[table.y, table.X][row - 1, max(column - 1, 0)])


def test_zero_as_a_missing_value_leaves_x_alone(save):
    path = save("id,fat,a,b\nA,0,0,-999\nB,21,1,2\nC,22,3,0\nD,24,2,5\nE,23,7,1\n")
    with pytest.raises(ValueError, match="missing_values=0"):
        read_table(path, "fat")
    assert read_table(path, "fat", missing_values="none").y[0] == 0
    table = read_table(path, "fat", missing_values=[0, -999])
    np.testing.assert_equal([table.y[0], *table.X[0]], [np.nan, 0, np.nan])


def test_a_mark_before_three_digits_is_not_guessed(save):
    path = save("id\ta\tb\nA\t1,234\t12\nB\t2,500\t7\n")
    with pytest.raises(ValueError, match="decimal="):
        read_table(path)
    assert read_table(path, decimal=",").X[0, 0] == 1.234
    assert read_table(path, decimal=".").X[0, 0] == 1234
    assert read_table(save("id;a;b\nA;1.234;12,5\nB;2.500,5;7\n")).X[:, 0].tolist() == [
        1234,
        2500.5,
    ]


def test_without_an_axis_identifiers_counters_and_dates_do_not_predict(save):
    rows = [["n", "LabID", "day0", "a", "b", "y"]]
    rows += [[i + 1, 7919 * i % 1000, 20240301 + 2 * i, *X[i, :3]] for i in range(9)]
    table = read_table(save(text(rows)), "y")
    assert table.variable_names == ("a", "b") and table.axis is None


def test_a_file_with_no_header_keeps_its_first_row(save):
    smooth = np.linspace(0.1, 0.5, 12) + X[:, :1] / 50
    for values in (X, smooth):
        table = read_table(save(text(values.tolist())))
        np.testing.assert_array_equal(table.X, values)
        assert not table.named and table.sample_names[0] == "1"


def test_an_axis_down_the_first_column_puts_the_samples_in_columns(save):
    rows = [[at, *values] for at, values in zip(AXIS, X.T.tolist())]
    for header in ([], [["nm", *range(101, 110)]], [["", *NAMES]]):
        np.testing.assert_array_equal(read_table(save(text(header + rows))).X, X)


def test_two_blocks_on_one_axis_need_a_choice(save):
    header = ["id", *(f"{label}_{at}" for label in ("wet", "dry") for at in AXIS)]
    path = save(text([header, *([name, *x, *-x] for name, x in zip(NAMES, X))]))
    with pytest.raises(ValueError, match=r'variables="wet_\*"'):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, variables="dry_*").X, -X)


def test_a_table_that_could_run_either_way_is_refused(save):
    path = save(text([["data", *"abcdefghijkl"], *(row[:1] + row[2:] for row in ROWS[1:])]))
    with pytest.raises(ValueError, match='samples="columns"'):
        read_table(path)
    np.testing.assert_array_equal(read_table(path, samples="columns").X, X.T)


def test_a_misspelt_target_is_shown_the_near_names(save):
    with pytest.raises(ValueError, match='nearest names are "fat"'):
        read_table(save(text()), "Fatt")


def test_metadata_join_by_name_and_name_what_is_unmatched(save):
    rows = [["id", "kind"], ["stranger", "z"], *([n, n[-1]] for n in NAMES[:0:-1])]
    table = read_table(save(text()), "kind", metadata=save(text(rows), "kinds.csv"))
    assert table.y.tolist() == [None, *"BCDEFGHI"]
    assert 'no metadata: "Blé A"' in str(table.notes) and "stranger" in str(table.notes)


def test_metadata_with_two_rows_for_a_sample_are_refused(save):
    with pytest.raises(ValueError, match='2 different rows for "Blé A"'):
        read_table(save(text()), "y", metadata=save("id,y\nBlé A,1\nBlé A,2\n", "y.csv"))


def test_a_workbook_finds_its_target_on_another_sheet(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [AXIS, *X.tolist()]:
        book.active.append([str(row[0]).replace(".", ","), *row[1:]])
    sheet = book.create_sheet("lab")
    for row in [["fat", "date"], *([y, datetime.date(2024, 3, 1)] for y in FAT)]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    table = read_table(tmp_path / "book.xlsx", "fat")
    np.testing.assert_equal((table.X, table.y), (X, FAT))
    assert "by position" in str(table.notes) and table.info["date"][0].startswith("2024-03-01")


def test_a_folder_has_a_sample_for_each_file_on_one_axis(save):
    for number in (10, 2):
        path = save(f"Points,12\n{text(zip(AXIS, X[number % 9]))}End,now\n", f"f/s{number}.csv")
    table = read_table(path.parent)
    assert table.sample_names == ("s2", "s10") and table.X.tolist() == X[[2, 1]].tolist()
    save(text(zip(AXIS[1:], X[0])), "f/s3.csv")
    with pytest.raises(ValueError, match='"s3" has 11 points'):
        read_table(path.parent)


def test_each_block_of_jcamp_is_a_sample(save):
    block = (
        "##TITLE={}\n##JCAMP-DX=4.24\n##YFACTOR=0.5\n##FIRSTX=10\n##LASTX=16\n##NPOINTS=4\n"
        "##XYDATA=(X++(Y..Y))\n10 {}\n##END=\n"
    )
    both = block.format("a", "2 4 6 8") + block.format("b", "8 6 4 0")
    table = read_table(save(f"##TITLE=all\n##DATA TYPE=LINK\n{both}##END=\n", "a.dx"))
    assert table.sample_names == ("a", "b") and table.X.tolist() == [[1, 2, 3, 4], [4, 3, 2, 0]]
    with pytest.raises(ValueError, match="fail their own checks"):
        read_table(save(block.format("a", "2 4 6"), "a.dx"))


@pytest.mark.parametrize("name, word", [("a.spc", "GRAMS"), ("a.0", "OPUS"), ("a.bin", "CSV")])
def test_a_binary_file_is_told_which_export_to_use(save, name, word):
    with pytest.raises(ValueError, match=word):
        read_table(save(bytes(range(200)), name))


@pytest.mark.parametrize("cells", [ROWS[3][:-2], [*ROWS[3], 1.5]])
def test_a_row_of_another_length_is_refused(save, cells):
    with pytest.raises(ValueError, match='starts with "Blé C"'):
        read_table(save(text([*ROWS[:3], cells, *ROWS[4:]])))


@pytest.mark.parametrize("limit", ["TEXT_BYTES", "CELLS", "FILES", "WORKBOOK_BYTES"])
def test_input_past_a_limit_is_refused(save, monkeypatch, limit):
    path = save(text())
    if limit == "WORKBOOK_BYTES":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("xl/sheet.xml", " " * 10**5)
    monkeypatch.setattr(limits, limit, 1000 if limit == "WORKBOOK_BYTES" else 0)
    with pytest.raises(ValueError, match="more than the limit"):
        read_table(path.parent if limit == "FILES" else path)


def test_only_text_beyond_ascii_needs_the_extra(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    assert read_table(save(text().replace("é", "e"))).shape == X.shape
    with pytest.raises(ImportError, match=r"pls_core\[tables\]"):
        read_table(save(text()))


@pytest.mark.parametrize(
    "rows",
    [
        [["sample", *(f"S{c}" for c in range(1, 13))], *(row[:1] + row[2:] for row in ROWS[1:])],
        [["temp", *"abc"], *([20 + 2.5 * row, *X[row, :3]] for row in range(9))],
    ],
    ids=["sensors named like samples", "settings spaced like an axis"],
)
def test_a_likeness_alone_does_not_turn_a_table(save, rows):
    with pytest.raises(ValueError, match='samples="rows"'):
        read_table(save(text(rows)))


def test_a_series_of_homologues_is_no_axis(save):
    header = ["id", "glucose", "lactate", *(f"C{2 * c}" for c in range(1, 11))]
    table = read_table(save(text([header, *([name, *x] for name, x in zip(NAMES, X))])))
    np.testing.assert_array_equal(table.X, X)


def test_metadata_may_be_one_column_with_decimal_commas(save):
    metadata = save(text([row[1:2] for row in ROWS]).replace(".", ","), "y.csv")
    table = read_table(save(text([row[2:] for row in ROWS])), "fat", metadata=metadata)
    np.testing.assert_array_equal(table.y, FAT)


@pytest.mark.parametrize("way", [slice(None), slice(None, None, -1)])
def test_a_label_row_is_a_target_whichever_end_has_the_names(save, way):
    rows = [
        ["Metabolite", *"ABCD"],
        ["kind", *"xxyy"],
        ["Ala", 1.5, 2, 3, 4],
        ["Gly", 9, 7.5, 8, 6],
    ]
    table = read_table(save(text([row[way] for row in rows])), "kind")
    assert table.y[way].tolist() == [*"xxyy"] and table.variable_names == ("Ala", "Gly")
    assert table.X[way].tolist() == [[1.5, 9], [2, 7.5], [3, 8], [4, 6]]


def columns_text(**columns):
    return text([list(columns), *zip(*columns.values())])


def test_a_column_is_an_identifier_by_its_name_and_values_together(save):
    random, rows = np.random.default_rng(0), np.arange(40)
    measured = {"dose": 5 * (rows + 1) ** 2, "count": random.poisson(45000, 40)}
    measured |= {name: random.poisson(50, 40) for name in ("ID1", "NO", "Cell number")}
    labels = {"LIMS": random.permutation(40) + 500100, "When": 45000 + rows // 3}
    labels |= {"Batch": random.integers(3, 9, 40), "Tray no": random.permutation(40) // 4}
    table = read_table(save(columns_text(**measured, **labels, y=random.normal(size=40))), "y")
    assert table.variable_names == tuple(measured) and not table.named


@pytest.mark.parametrize("code", [-999, 9999, -99.9, 999999])
def test_a_code_for_not_measured_stops_the_run(save, code):
    path = save(with_cell(code, column=1))
    with pytest.raises(ValueError, match=f"Blé C.*missing_values={code} "):
        read_table(path, "fat")
    expected = np.where(np.arange(9) == 2, np.nan, FAT)
    np.testing.assert_array_equal(read_table(path, "fat", missing_values=code).y, expected)
    assert read_table(path, "fat", missing_values="none").y[2] == code


def test_labels_that_differ_only_in_case_or_spacing_stop_the_run_unless_genotypes(save):
    for other in ("type 1", "Type1"):
        with pytest.raises(ValueError, match=f'"Type 1" and "{other}".*spell them alike'):
            read_table(save(text(with_column("kind", ["Type 1", other, "B"] * 3))), "kind")
    genotypes = ["AA", "Aa", "aa"] * 3
    assert read_table(save(text(with_column("kind", genotypes))), "kind").y.tolist() == genotypes


def test_a_labelled_axis_may_cross_zero(save):
    shifts = (np.arange(12) / 2 - 2).tolist()
    table = read_table(
        save(text([["Sample", "fat", *(f"ppm {s}" for s in shifts)], *ROWS[1:]])), "fat"
    )
    assert table.axis.tolist() == shifts


def test_a_short_row_is_refused_unless_the_file_always_omits_trailing_blanks(save):
    rows = [["Sample", "fat", *"abcdefghijkl"], *ROWS[1:-1], ROWS[-1][:-3]]
    for second in (ROWS[1], [*ROWS[1][:-1], ""]):
        with pytest.raises(ValueError, match="Blé I.*11 of 14 cells"):
            read_table(save(text([rows[0], second, *rows[2:]])), "fat")
    table = read_table(save(text([rows[0], ROWS[1][:-1], *rows[2:]])), "fat")
    assert np.isnan(table.X).sum(axis=1).tolist() == [1, 0, 0, 0, 0, 0, 0, 0, 3]


def test_an_annotation_unlike_the_samples_beside_it_is_no_sample(save):
    random = np.random.default_rng(0)
    levels = random.lognormal(6, 1.5, 50)
    samples = {name: random.poisson(levels) for name in ("S1", "S2", "S3", "S4", "liver")}
    genes, lengths = [f"g{row}x" for row in range(50)], random.integers(300, 3000, 50)
    table = read_table(save(columns_text(gene=genes, len=lengths, **samples)))
    assert table.sample_names == tuple(samples)
    assert 'not samples: "len"' in " ".join(table.notes)
